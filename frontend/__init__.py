"""Reads MLIR text into an IR with source spans, and lowers that to facts."""
