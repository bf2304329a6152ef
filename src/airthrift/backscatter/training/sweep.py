"""The paper's data collection (section III-A): at each power, a probe and the best rate."""

from collections.abc import Iterator

import numpy as np

from airthrift.backscatter.control.rate_search import beats
from airthrift.backscatter.control.scanning import is_measured
from airthrift.backscatter.formats.samples import Sample
from airthrift.backscatter.link import Observation, Reader, Setting
from airthrift.errors import CheckError
from airthrift.progress import Progress, silent
from airthrift.radio.units import amplitude_from_db

_ATTEMPTS = 20
_PROBE_S, _SHORT_PROBE_S, _PROBE_PATIENCE_S = 1.0, 0.2, 10.0
_SILENT_LEVELS = 2


def sweep(
    reader: Reader, position: str, levels: int, dwell_s: float, progress: Progress = silent
) -> Iterator[Sample]:
    """Yield a sample for each of up to ``levels`` powers at which a tag is read.

    It goes downwards, so that tags start charged and the silent levels can be skipped.
    """
    able = reader.capabilities
    steps = np.unique(np.linspace(len(able.powers_dbm) - 1, 0, levels).round().astype(int))[::-1]
    silent_levels = 0
    for number, step in enumerate(steps):
        progress(f"sweeping {position}", number / len(steps))
        power_dbm = able.powers_dbm[step]
        channel = probe(reader).channel
        best = best_rate(reader, power_dbm, dwell_s)
        silent_levels = 0 if best.total_reads else silent_levels + 1
        if silent_levels == _SILENT_LEVELS:
            return
        if best.total_reads:
            amplitude = amplitude_from_db(best.setting.power_dbm - able.max_power_dbm)
            name, encoding = f"{position}@{power_dbm:g}dBm", best.setting.rate.encoding
            yield Sample(name, position, channel, _goodput(best), amplitude, encoding)


def probe(reader: Reader) -> Observation:
    """Measure the channel at the highest power and the fastest rate."""
    able = reader.capabilities
    carrier_s = max(_PROBE_S if able.measures_power_up else _SHORT_PROBE_S, able.min_carrier_s)
    setting = Setting(able.max_power_dbm, able.rates[0], carrier_s, probe=True)
    for _ in range(int(_PROBE_PATIENCE_S) if able.measures_power_up else 1):
        seen = _read(reader, setting)
        if seen.total_reads and is_measured(seen.channel, able):
            break
    return seen


def best_rate(reader: Reader, power_dbm: float, dwell_s: float) -> Observation:
    """The interval with the most goodput, among the rates that could have given it."""
    able = reader.capabilities
    tried: list[Observation] = []
    for rate in able.rates:
        if any(beats(seen, rate) for seen in tried):
            continue
        tried.append(_read(reader, Setting(power_dbm, rate, max(dwell_s, able.min_carrier_s))))
    return max(tried, key=_goodput)


def _goodput(seen: Observation) -> float:
    return seen.total_reads / seen.carrier_s


def _read(reader: Reader, setting: Setting) -> Observation:
    for _ in range(_ATTEMPTS):
        seen = reader.read(setting)
        if seen.usable:
            return seen
    raise CheckError(f"the reader was unreachable, or refused {setting.power_dbm:g} dBm")
