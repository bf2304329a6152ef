"""Controllers side by side in simulated rooms, against an exhaustive oracle."""
