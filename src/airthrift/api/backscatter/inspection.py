"""``backscatter inspect``."""

from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from airthrift.backscatter.formats.tag_logs import read_tag_log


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
    """Read rate and RSSI for each tag and antenna of an export, a capture or a run log."""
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
    rows: pl.DataFrame, keys: list[str], duration_s: float | None
) -> tuple[Readings, ...]:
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
