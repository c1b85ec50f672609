"""Shows results as tables, text and reports."""
