"""The EPC Gen2 air protocol (ISO 18000-63) as bits and durations, with no waveform."""
