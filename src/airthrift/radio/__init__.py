"""Radio arithmetic that both halves share."""
