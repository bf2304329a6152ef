"""``backscatter collect``."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.backscatter.reading import reading
from airthrift.api.outputs import protect
from airthrift.backscatter.formats.samples import (
    Sample,
    SampleSet,
    write_samples,
)
from airthrift.backscatter.link import ENCODINGS, PowerLimits, Reader
from airthrift.backscatter.training.sweep import sweep
from airthrift.checks import require_within
from airthrift.errors import CheckError
from airthrift.progress import Progress, silent
from airthrift.radio.units import amplitude_to_db

MAX_LEVELS, MAX_DWELL_S, MAX_ROUNDS = 1000, 600.0, 10_000


@dataclass(frozen=True)
class Collection:
    """``sweep`` holds each sample's position, power, encoding and goodput."""

    source: str
    samples: int
    sweep: list[dict[str, Any]]
    output: str | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def collect(
    reader: str | Reader,
    output: str | Path | None = None,
    *,
    levels: int = 16,
    dwell_s: float | None = None,
    rounds: int = 1,
    limits: PowerLimits | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Collection:
    """Sweep a reader's power, finding the best rate at each level, then close the reader.

    ``dwell_s`` is the time at each power and rate: by default 0.5 s, or 5 s for tags that store
    energy. Each round is a new position: in the simulator, a new room. What has been measured is
    saved even if the sweep is interrupted.
    """
    require_within("levels", levels, 2, MAX_LEVELS)
    require_within("rounds", rounds, 1, MAX_ROUNDS if isinstance(reader, str) else 1)
    require_within("dwell_s", dwell_s, 0.01, MAX_DWELL_S)
    protect(str(reader).partition(":")[2].partition("#")[0], output)  # a replayed file
    samples: list[Sample] = []
    try:
        for number in range(rounds):
            with reading(reader, limits, seed + number) as opened:
                able = opened.capabilities
                each_s = dwell_s or (5.0 if able.measures_power_up else 0.5)
                for sample in sweep(opened, str(seed + number), levels, each_s, progress):
                    samples.append(sample)
    finally:
        if samples and output is not None:
            write_samples(output, SampleSet(str(reader), tuple(samples), able.max_power_dbm))
    if not samples:
        raise CheckError("no tag was read at any power; move one closer to the antenna")
    rows = [
        {
            "position": each.position,
            "power_dbm": round(able.max_power_dbm + amplitude_to_db(each.amplitude), 2),
            "encoding": ENCODINGS[each.encoding],
            "reads_per_s": each.reads_per_s,
        }
        for each in samples
    ]
    return Collection(able.source, len(samples), rows, None if output is None else str(output))
