"""The product's vocabulary and rules. No I/O; time is passed in."""
