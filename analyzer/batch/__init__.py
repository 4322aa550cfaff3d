"""One task on many files: in groups, in other processes, within limits, and with its results kept."""
