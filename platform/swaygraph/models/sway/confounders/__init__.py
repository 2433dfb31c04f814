"""All that can make friends act alike, other than one following the other."""
