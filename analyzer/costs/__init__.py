"""What the decisions cost: allocations, copies, live ranges and the peak."""
