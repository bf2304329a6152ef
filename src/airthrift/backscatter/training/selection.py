"""Which samples teach the *least* power for a goodput."""

from collections.abc import Sequence

from airthrift.backscatter.formats.samples import Sample, by_position

_PLATEAU_SHARE = 0.97
_PLATEAU_AMPLITUDE = 1.12  # 1 dB


def informative(samples: Sequence[Sample]) -> list[Sample]:
    """Leave out silence, the worse rates at a power, and powers past the start of a plateau."""
    kept = []
    for group in by_position([each for each in samples if each.reads_per_s > 0]).values():
        peak = _PLATEAU_SHARE * max(each.reads_per_s for each in group)
        enough = min(each.amplitude for each in group if each.reads_per_s >= peak)
        # Samples of no known position may come from different links, which share no plateau.
        one_link = group[0].position or len({_probe(each) for each in group}) == 1
        limit = _PLATEAU_AMPLITUDE * enough if one_link else 1.0
        kept += _best_rates([each for each in group if each.amplitude <= limit])
    return kept


def _best_rates(samples: list[Sample]) -> list[Sample]:
    """Where every rate was tried under one probe, keep the winner. Repeats all stay."""
    ranked = sorted(samples, key=lambda each: each.reads_per_s)
    winners = {(each.amplitude, _probe(each)): each.encoding for each in ranked}
    return [each for each in samples if each.encoding == winners[each.amplitude, _probe(each)]]


def _probe(sample: Sample) -> str:
    """As text, since NaN is unequal to itself."""
    return f"{sample.channel.rssi_dbm} {sample.channel.power_up_s}"
