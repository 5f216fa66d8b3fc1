"""`dual-bridge batch`: its input, its results, and the run between them."""
