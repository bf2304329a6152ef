"""Controllers that need no neural network, and the energy that they all spend."""
