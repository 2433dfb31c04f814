"""Results as tables, files, figures and reports."""
