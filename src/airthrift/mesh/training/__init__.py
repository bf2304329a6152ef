"""Training the learned schedulers."""
