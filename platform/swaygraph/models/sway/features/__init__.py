"""The features of users, items, pairs and exposures that the rate network is given."""
