"""RAScatter: its modular network, its losses and its controller."""
