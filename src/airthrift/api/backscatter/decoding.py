"""``backscatter decode``."""

import json
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from airthrift.api.outputs import write_with_report
from airthrift.backscatter.formats.recordings import open_recording
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.frames import Frame
from airthrift.progress import Progress, silent

_TARI_RANGE_S = (5.5e-6, 28e-6)


@dataclass(frozen=True)
class Decoding:
    """The frames of a recording, in order."""

    sample_rate_hz: float
    duration_s: float
    frames: tuple[Frame, ...]
    unreadable: int
    notices: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        """Frames by kind."""
        return dict(Counter(frame.kind for frame in self.frames))

    @property
    def epcs(self) -> dict[str, int]:
        """Reads by EPC, of those with a valid checksum."""
        return dict(Counter(frame.epc for frame in self.frames if frame.epc is not None))

    def to_json(self) -> dict[str, object]:
        return {
            "format": "airthrift-frames",
            "version": 1,
            "sample_rate_hz": self.sample_rate_hz,
            "duration_s": self.duration_s,
            "counts": self.counts,
            "epcs": self.epcs,
            "unreadable": self.unreadable,
            "notices": list(self.notices),
            "frames": [frame.to_json() for frame in self.frames],
        }


def decode(
    path: str | Path,
    sample_rate_hz: float | None = None,
    *,
    variable: str | None = None,
    responses: bool = False,
    output: str | Path | None = None,
    plot_from_s: float = 0.0,
    progress: Progress = silent,
) -> Decoding:
    """Decode the Gen2 commands and replies in a SigMF, raw, MATLAB or text recording.

    ``responses`` adds each reply's channel response. ``output`` is a folder for ``frames.json``
    and ``report.html``, which draws the first frames after ``plot_from_s``.
    """
    recording = open_recording(path, sample_rate_hz, variable)
    decoder = Decoder(recording.sample_rate_hz, responses)
    frames = tuple(decoder.decode(recording.blocks(lambda done: progress("decoding", done))))
    result = Decoding(
        recording.sample_rate_hz,
        decoder.position / recording.sample_rate_hz,
        frames,
        decoder.unreadable,
        recording.notices + _doubts(frames),
    )
    if output is not None:
        from airthrift.report.waveform import waveform_page

        page = waveform_page(recording, decoder.position, frames, result.notices, plot_from_s)
        write_with_report(output, "frames.json", json.dumps(result.to_json()) + "\n", page)
    return result


def _doubts(frames: tuple[Frame, ...]) -> tuple[str, ...]:
    if not frames:
        return ("no Gen2 command was found; check the sample rate and the type of the samples",)
    tari_s = statistics.median(frame.tari_s for frame in frames if frame.probe is None)
    if _TARI_RANGE_S[0] < tari_s < _TARI_RANGE_S[1]:
        return ()
    return (
        f"Tari measures {tari_s * 1e6:.3g} us, outside Gen2's 6.25 to 25 us, so the sample rate "
        "is probably wrong, and with it all times and frequencies",
    )
