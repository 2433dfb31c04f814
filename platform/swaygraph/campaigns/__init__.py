"""Campaigns: a random few are held out of the invitations, to measure what those did."""
