"""The formats in which findings are presented."""
