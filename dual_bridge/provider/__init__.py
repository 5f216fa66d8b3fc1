"""A web chat as the model of another program, which keeps the true history."""
