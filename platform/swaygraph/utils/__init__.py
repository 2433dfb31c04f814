"""Tools that know nothing of users, items or influence."""
