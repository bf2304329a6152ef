"""Gen2 waveforms: modulator, compiled demodulator and channel probe."""
