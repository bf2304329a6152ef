"""The files of the backscatter half: samples, logs and recordings."""
