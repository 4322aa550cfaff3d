"""One-Shot's in-place decisions: the order of operands, the replay, and the audit against `precise`."""
