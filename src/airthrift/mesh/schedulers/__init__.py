"""Schedulers by name, and ``solve`` for one bare conflict graph."""
