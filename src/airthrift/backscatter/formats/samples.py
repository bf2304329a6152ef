"""Training samples: a probe at full power, and the setting that gave a goodput."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field

from airthrift.backscatter.link import ENCODINGS, RESPONSE_SHAPE, Channel
from airthrift.errors import InputError
from airthrift.files.atomic import write_file
from airthrift.files.documents import parse_json, require_format, validate
from airthrift.files.spreadsheets import to_csv

FORMAT, VERSION = "airthrift-samples", 1
MAX_SAMPLES = 200_000
MAX_READS_PER_S = 1e6
RESPONSE_SIZE = math.prod(RESPONSE_SHAPE)


@dataclass(frozen=True)
class Sample:
    """``amplitude`` (1 at the probe's power; NaN if unknown) and ``encoding`` are the labels.

    Samples of one ``position`` share a channel, so they never fall on both sides of a split.
    """

    name: str
    position: str
    channel: Channel
    reads_per_s: float
    amplitude: float = math.nan
    encoding: int = 0


@dataclass(frozen=True)
class SampleSet:
    """``reference_dbm`` is the power of amplitude 1, where the file says."""

    source: str
    samples: tuple[Sample, ...]
    reference_dbm: float | None = None
    notices: tuple[str, ...] = ()


def by_position(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    """The samples of each position, in their order."""
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.position].append(sample)
    return dict(groups)


def merge(sets: Sequence[SampleSet]) -> SampleSet:
    """Several files as one set, in which each keeps positions of its own."""
    if len(sets) == 1:
        return sets[0]
    source = ", ".join(each.source for each in sets)
    if len({each.reference_dbm and round(each.reference_dbm, 1) for each in sets}) != 1:
        raise InputError(f"{source}: these were not all probed at the same maximum power")
    samples = [
        replace(sample, position=f"{each.source}#{sample.position}")
        for each in sets
        for sample in each.samples
    ]
    notices = tuple(notice for each in sets for notice in each.notices)
    return SampleSet(source, tuple(samples), sets[0].reference_dbm, notices)


class _Row(BaseModel):
    sample: str
    position: str
    reads_per_s: Annotated[float, Field(ge=0, le=MAX_READS_PER_S)]
    amplitude: Annotated[float, Field(gt=0, le=1)] | None = None
    encoding: Annotated[int, Field(ge=0, lt=len(ENCODINGS))] = 0
    probe_rssi_dbm: float | None = None
    noise_dbm: float | None = None
    power_up_s: float | None = None
    response: (
        Annotated[list[float], Field(min_length=RESPONSE_SIZE, max_length=RESPONSE_SIZE)] | None
    ) = None


class _Document(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    reference_dbm: float | None = None
    samples: Annotated[list[_Row], Field(min_length=1, max_length=MAX_SAMPLES)]


def parse_samples(text: str, source: str) -> SampleSet:
    """Read our own JSON format."""
    data = parse_json(text, source)
    require_format(data, FORMAT, VERSION, source)
    document = validate(_Document, data, source)
    return SampleSet(source, tuple(map(_from_row, document.samples)), document.reference_dbm)


def write_samples(path: str | Path, data: SampleSet) -> Path:
    """Write our JSON format or, for a ``.csv`` name, a sweep without the channel responses."""
    rows = [_to_row(sample) for sample in data.samples]
    if Path(path).suffix.lower() == ".csv":
        table = pl.DataFrame(rows, infer_schema_length=None).drop("response")
        if data.reference_dbm is not None:
            table = table.with_columns(
                power_dbm=(data.reference_dbm + 20.0 * pl.col("amplitude").log10()).round(3)
            )
        return write_file(path, to_csv(table))
    head = {"format": FORMAT, "version": VERSION, "reference_dbm": data.reference_dbm}
    return write_file(path, json.dumps(head | {"samples": rows}, allow_nan=False) + "\n")


def _from_row(row: _Row) -> Sample:
    measured = (row.probe_rssi_dbm, row.noise_dbm, row.power_up_s, row.amplitude)
    rssi_dbm, noise_dbm, power_up_s, amplitude = (math.nan if x is None else x for x in measured)
    response = None if row.response is None else np.reshape(row.response, RESPONSE_SHAPE)
    channel = Channel(rssi_dbm, noise_dbm, power_up_s, response)
    return Sample(row.sample, row.position, channel, row.reads_per_s, amplitude, row.encoding)


def _to_row(sample: Sample) -> dict[str, Any]:
    channel = sample.channel
    response = channel.response
    values = [] if response is None else [_rounded(value) for value in response.ravel()]
    return {
        "sample": sample.name,
        "position": sample.position,
        "reads_per_s": _rounded(sample.reads_per_s),
        "amplitude": _rounded(sample.amplitude),
        "encoding": sample.encoding,
        "probe_rssi_dbm": _rounded(channel.rssi_dbm),
        "noise_dbm": _rounded(channel.noise_dbm),
        "power_up_s": _rounded(channel.power_up_s),
        "response": values if len(values) == RESPONSE_SIZE and None not in values else None,
    }


def _rounded(value: float) -> float | None:
    return float(f"{value:.6g}") if math.isfinite(value) else None
