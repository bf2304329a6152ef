"""RAScatter's channel response, from one decoded reply."""

import numpy as np

from airthrift.arrays import Complexes, Floats
from airthrift.backscatter.link import RESPONSE_SHAPE
from airthrift.backscatter.phy.demodulator import Reception
from airthrift.backscatter.phy.detection import searched_pilot
from airthrift.backscatter.phy.line_codes import reply_chips, to_array

_FFT_POINTS = 256
_POINTS_A_CHIP = 7
"""As in the authors' reader, so that the 28 bins reach 1.5 times the link frequency."""

_TAPER = np.blackman(_FFT_POINTS)


def channel_response(sums: Complexes, reception: Reception) -> Floats:
    """The received spectrum's magnitude over that of the ideal reply, by time and frequency.

    The first window opens on the preamble and the last closes the reply. A bin that the reply
    hardly excites tends to the reply's mean amplitude, rather than to noise over nothing.
    """
    windows, bins = RESPONSE_SHAPE
    pilot_symbols = searched_pilot(reception.cycles)
    chips = reply_chips(to_array(reception.bits), reception.cycles, pilot_symbols)
    firsts = np.linspace(0, len(chips) * _POINTS_A_CHIP - _FFT_POINTS, windows).astype(int)
    points = firsts[:, None] + np.arange(_FFT_POINTS + 1)
    instants = np.interp(points / _POINTS_A_CHIP, np.arange(len(chips) + 1), reception.edges)
    received = np.diff(np.interp(instants, np.arange(len(sums)), sums)) / np.diff(instants)
    seen = _spectra(received)[:, :bins]
    sent = _spectra(chips[points[:, :-1] // _POINTS_A_CHIP])[:, :bins]
    floor = 0.01 * np.mean(sent**2)
    response: Floats = (seen * sent + floor * np.sqrt(reception.power)) / (sent**2 + floor)
    return response


def _spectra(windows: np.ndarray) -> Floats:
    centred = windows - windows.mean(axis=1, keepdims=True)
    spectra: Floats = np.abs(np.fft.fft(centred * _TAPER))
    return spectra
