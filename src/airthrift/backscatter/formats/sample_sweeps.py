"""A power sweep as a table: one row for each power, or for each power and rate."""

import math

import numpy as np

from airthrift.arrays import Floats
from airthrift.backscatter.formats.samples import MAX_READS_PER_S, MAX_SAMPLES, Sample, SampleSet
from airthrift.backscatter.link import ENCODINGS, Channel
from airthrift.errors import InputError
from airthrift.files.tables import Table, parse_table
from airthrift.radio.units import amplitude_from_db, amplitude_to_db

REQUIRED = {"reads_per_s": ("goodput", "read_rate", "reads_per_second", "reads/s", "throughput")}
_OPTIONAL = {
    "power_dbm": ("power", "tx_power", "tx_power_dbm", "transmit_power"),
    "amplitude": ("amp",),
    "encoding": ("rate",),
    "position": ("location", "distance", "distance_m", "distance_cm"),
    "sample": ("name",),
    "probe_rssi_dbm": ("probe_rssi",),
    "rssi_dbm": ("rssi",),
    "noise_dbm": ("noise",),
    "power_up_s": ("power_up_delay", "power_up_delay_s", "delay", "delay_s"),
}
_ENCODING_NAMES = {
    spelling: index
    for index, name in enumerate(ENCODINGS)
    for spelling in (name.lower(), name.lower().replace("m", "miller"), str(index), f"{index}.0")
}
_UNITS = {"power_dbm": ("mw", "(w)", "[w]"), "power_up_s": ("ms", "us", "µs")}


def parse_sweep(text: str, source: str, labelled: bool) -> SampleSet:
    """Read a sweep. Unless it must be ``labelled``, its powers and encodings are not read."""
    table = parse_table(text, source, REQUIRED, _OPTIONAL)
    if len(table) > MAX_SAMPLES:
        raise InputError(f"{source}: more than the limit of {MAX_SAMPLES:,} samples")
    _refuse_other_units(table)
    goodputs = table.numbers("reads_per_s", 0.0, MAX_READS_PER_S)
    positions = (
        table.text("position", default="").str.normalize("NFKC").str.to_lowercase().to_list()
    )
    names = table.text("sample", default="").to_list()
    rssis_dbm = _at_full_power(table, "rssi_dbm", goodputs, positions)
    if "probe_rssi_dbm" in table:
        rssis_dbm = table.numbers("probe_rssi_dbm", default=math.nan)
    noises_dbm = table.numbers("noise_dbm", default=math.nan)
    delays_s = table.numbers("power_up_s", low=0.0, default=math.nan)
    amplitudes, reference_dbm = _amplitudes(table) if labelled else (goodputs * np.nan, None)
    encodings = _encodings(table) if labelled else [0] * len(table)
    samples = tuple(
        Sample(
            names[row] or str(row + 1),
            positions[row],
            Channel(float(rssis_dbm[row]), float(noises_dbm[row]), float(delays_s[row])),
            float(goodputs[row]),
            float(amplitudes[row]),
            encodings[row],
        )
        for row in range(len(table))
    )
    return SampleSet(source, samples, reference_dbm)


def _refuse_other_units(table: Table) -> None:
    for column, units in _UNITS.items():
        title = table.header.titles[table.header.positions[column]] if column in table else ""
        if any(unit in title.lower() for unit in units):
            raise InputError(f"{table.source}: convert the column {title!r} to {column}")


def _amplitudes(table: Table) -> tuple[Floats, float | None]:
    if "amplitude" in table:
        amplitudes = table.numbers("amplitude", 1e-6, 1.0)
        if "power_dbm" not in table:
            return amplitudes, None
        return amplitudes, float(
            np.median(table.numbers("power_dbm") - amplitude_to_db(amplitudes))
        )
    if "power_dbm" not in table:
        raise InputError(f"{table.source}: there is no column power_dbm, nor amplitude")
    powers_dbm = table.numbers("power_dbm", -50.0, 50.0)
    return amplitude_from_db(powers_dbm - powers_dbm.max()), float(powers_dbm.max())


def _encodings(table: Table) -> list[int]:
    names = table.text("encoding", default="0").str.to_lowercase().str.replace_all(r"[\s=-]", "")
    names = names.str.replace(",", ".")
    table.refuse(~names.is_in(list(_ENCODING_NAMES)), "encoding", "is none of FM0, M2, M4, M8, 0-3")
    return [_ENCODING_NAMES[name] for name in names]


def _at_full_power(table: Table, column: str, goodputs: Floats, positions: list[str]) -> Floats:
    """A sweep's own RSSI rises with its power, which is the label. Each position gets its peak."""
    values = table.numbers(column, default=math.nan)
    _, groups = np.unique(positions, return_inverse=True)
    peaks = np.full(groups.max() + 1, np.nan)
    np.fmax.at(peaks, groups, np.where(goodputs > 0, values, np.nan))
    return np.asarray(peaks[groups])
