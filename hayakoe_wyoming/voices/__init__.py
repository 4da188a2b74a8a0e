"""Where voices come from, and their file formats."""
