"""Pages, tables and plots. Nothing here measures."""
