"""One file for each fold: it turns what its rules found into plans, and words its own reasons."""
