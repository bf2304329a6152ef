"""Graph neural networks that score links, and the weights that ship with them."""
