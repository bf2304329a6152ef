"""Less airtime and less power in IoT radio networks."""
