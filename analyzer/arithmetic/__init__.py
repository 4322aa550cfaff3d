"""Index arithmetic: linear forms, loop bounds, and the questions that go to isl."""
