"""Asking the published model about particular users and items."""
