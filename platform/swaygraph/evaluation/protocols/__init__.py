"""The ways of dividing data into folds of labelled pairs."""
