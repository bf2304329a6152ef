"""The training loop and the model files that both halves share."""
