"""The report: figures, tables and templates."""
