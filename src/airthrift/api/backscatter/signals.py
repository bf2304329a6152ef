"""``decode`` and ``inspect``: what a recording or a reader's log holds."""

import json
import statistics
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from airthrift.files.atomic import write_file
from airthrift.progress import Progress, silent

# Each command loads only its own libraries: Numba for one and Polars for the other.
if TYPE_CHECKING:
    import polars as pl

    from airthrift.backscatter.phy.frames import Frame

_TARI_RANGE_S = (5.5e-6, 28e-6)


@dataclass(frozen=True)
class Decoding:
    """The frames of a recording, in order."""

    sample_rate_hz: float
    duration_s: float
    frames: "tuple[Frame, ...]"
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
    from airthrift.backscatter.formats.recordings import open_recording
    from airthrift.backscatter.phy.decoder import Decoder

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
        write_file(Path(output) / "frames.json", json.dumps(result.to_json()) + "\n")
        write_file(Path(output) / "report.html", page)
    return result


def _doubts(frames: "tuple[Frame, ...]") -> tuple[str, ...]:
    if not frames:
        return ("no Gen2 command was found; check the sample rate and the type of the samples",)
    tari_s = statistics.median(frame.tari_s for frame in frames if frame.probe is None)
    if _TARI_RANGE_S[0] < tari_s < _TARI_RANGE_S[1]:
        return ()
    return (
        f"Tari measures {tari_s * 1e6:.3g} us, outside Gen2's 6.25 to 25 us, so the sample rate "
        "is probably wrong, and with it all times and frequencies",
    )


@dataclass(frozen=True)
class Readings:
    """The reads of one tag, one antenna, or one tag on one antenna. None: all, or not reported."""

    epc: str | None
    antenna: int | None
    reads: int
    reads_per_s: float | None
    mean_rssi_dbm: float | None
    min_rssi_dbm: float | None
    max_rssi_dbm: float | None


@dataclass(frozen=True)
class Inspection:
    """A log's reads. Every rate is over the whole log, from its first read to its last."""

    kind: str
    reads: int
    tags: int
    duration_s: float | None
    reads_per_s: float | None
    by_tag: tuple[Readings, ...]
    by_antenna: tuple[Readings, ...]
    by_tag_and_antenna: tuple[Readings, ...]
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def inspect(path: str | Path) -> Inspection:
    """Read rate and RSSI for each tag and antenna of an ItemTest export or an LLRP capture."""
    import polars as pl

    from airthrift.backscatter.formats.tag_logs import read_tag_log

    log = read_tag_log(path)
    span = pl.col("last_s").max() - pl.col("first_s").min()
    reads, duration_s = log.rows.select(pl.col("reads").sum(), span.round(6)).row(0)
    by_tag = _readings(log.rows, ["epc"], duration_s)
    return Inspection(
        log.kind,
        reads,
        len(by_tag),
        duration_s,
        reads / duration_s if duration_s else None,
        by_tag,
        _readings(log.rows, ["antenna"], duration_s),
        _readings(log.rows, ["epc", "antenna"], duration_s),
        log.notices,
    )


def _readings(
    rows: "pl.DataFrame", keys: list[str], duration_s: float | None
) -> tuple[Readings, ...]:
    import polars as pl

    reads, rssi = pl.col("reads"), pl.col("rssi_dbm")
    groups = rows.group_by(keys).agg(
        reads.sum(),
        mean=((rssi * reads).sum() / reads.filter(rssi.is_not_null()).sum()).fill_nan(None),
        low=rssi.min(),
        high=rssi.max(),
    )
    return tuple(
        Readings(
            group.get("epc"),
            group.get("antenna") or None,
            group["reads"],
            group["reads"] / duration_s if duration_s else None,
            group["mean"],
            group["low"],
            group["high"],
        )
        for group in groups.sort(keys).iter_rows(named=True)
    )
