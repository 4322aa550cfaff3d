"""What `compare` finds between two versions of a program, and its three formats."""
