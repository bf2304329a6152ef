"""The readers that the closed loop can drive."""
