"""A recording's envelope, with its decoded frames marked on it."""

import functools
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from airthrift.backscatter.formats.recordings import Recording
from airthrift.backscatter.phy.frames import Frame
from airthrift.report.charts import chart
from airthrift.report.page import render

_COLUMNS = 2000
_DRAWN_FRAMES = 6
_LISTED_FRAMES = 500
_COMMAND_COLOUR, _REPLY_COLOUR, _FAILED_COLOUR = "#3f90da", "#2a9d55", "#bd1f01"


class _Trace:
    """The lowest and highest value in each column of a plot, gathered a block at a time."""

    def __init__(self, first: float, last: float, total: int) -> None:
        self.first = min(max(int(first), 0), total - 1)
        self.count = max(min(int(last), total) - self.first, 1)
        self.low = np.full(min(self.count, _COLUMNS), np.inf)
        self.high = -self.low

    def add(self, values: np.ndarray, position: int) -> None:
        start = max(self.first - position, 0)
        part = values[start : max(self.first + self.count - position, 0)]
        columns = (
            (np.arange(len(part)) + position + start - self.first) * len(self.low) // self.count
        )
        np.minimum.at(self.low, columns, part)
        np.maximum.at(self.high, columns, part)

    def draw(self, axes: Axes, sample_rate_hz: float) -> None:
        centres = (np.arange(len(self.low)) + 0.5) * self.count / len(self.low)
        times_ms = np.repeat(self.first + centres, 2) / sample_rate_hz * 1e3
        values = np.column_stack([self.low, self.high]).ravel()
        axes.plot(times_ms, values, color="#1c2430", linewidth=0.6)
        axes.set(xlabel="time, ms", ylabel="magnitude")
        axes.margins(x=0)


def waveform_page(
    recording: Recording,
    samples: int,
    frames: Sequence[Frame],
    notices: Sequence[str],
    from_s: float,
) -> str:
    """The whole recording, then a few frames from ``from_s`` on, close up, and a list of them."""
    rate_hz = recording.sample_rate_hz
    listed = [frame for frame in frames if frame.end_s >= from_s][:_LISTED_FRAMES]
    whole = _Trace(0, samples, samples)
    close_ups = [(frame, _around(frame, rate_hz, samples)) for frame in listed[:_DRAWN_FRAMES]]
    position = 0
    for block in recording.blocks():
        magnitudes = np.abs(block).astype(np.float64)
        for trace in whole, *(trace for _, trace in close_ups):
            trace.add(magnitudes, position)
        position += len(block)
    draw_whole = functools.partial(_draw_whole, whole, listed, rate_hz)
    return render(
        "waveform.html",
        name=recording.path.name,
        duration_s=samples / rate_hz,
        sample_rate_hz=rate_hz,
        notices=notices,
        counts=Counter(frame.kind for frame in frames),
        total=len(frames),
        listed=listed,
        overview=chart(draw_whole, 11.0, 2.8),
        close_ups=[
            (frame, chart(functools.partial(_draw_frame, trace, frame, rate_hz), 11.0, 1.9))
            for frame, trace in close_ups
        ],
    )


def _around(frame: Frame, rate_hz: float, samples: int) -> _Trace:
    # A reply is faint, so its plot must stay clear of the commands' dips on either side.
    margin_s = 2.0 / frame.probe.rate.link_frequency_hz if frame.probe else 3.0 * frame.tari_s
    return _Trace((frame.start_s - margin_s) * rate_hz, (frame.end_s + margin_s) * rate_hz, samples)


def _draw_whole(trace: _Trace, frames: Sequence[Frame], rate_hz: float, figure: Figure) -> None:
    axes = figure.subplots()
    trace.draw(axes, rate_hz)
    spans_ms = [(frame.start_s * 1e3, (frame.end_s - frame.start_s) * 1e3) for frame in frames]
    colours = [_colour(frame) for frame in frames]
    axes.broken_barh(
        spans_ms, (0, 1), color=colours, alpha=0.25, transform=axes.get_xaxis_transform()
    )


def _draw_frame(trace: _Trace, frame: Frame, rate_hz: float, figure: Figure) -> None:
    axes = figure.subplots()
    trace.draw(axes, rate_hz)
    axes.axvspan(frame.start_s * 1e3, frame.end_s * 1e3, color=_colour(frame), alpha=0.15)
    size = 9 if len(frame.bits) <= 64 else 6
    for bit, time_s in zip(frame.bits, frame.bit_centres_s(), strict=True):
        place = axes.get_xaxis_transform()
        axes.text(time_s * 1e3, 1.02, bit, transform=place, ha="center", fontsize=size)


def _colour(frame: Frame) -> str:
    if frame.crc_ok is False:
        return _FAILED_COLOUR
    return _REPLY_COLOUR if frame.probe else _COMMAND_COLOUR
