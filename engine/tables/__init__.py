"""Lists as people save them, and tables that are safe to open in a spreadsheet."""
