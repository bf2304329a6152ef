"""The simulated world: rooms, tags and the exchanges between reader and tag."""
