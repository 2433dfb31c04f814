"""A home: its database, its saved files, and the changes that span both."""
