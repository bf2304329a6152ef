"""K7 connectivity traces: a JSON line, then one directed measurement a row.

Rows with a channel are bursts of a testbed sweep, where a burst that nobody logged was lost.
Rows without one are reports from a running network, where silence only means no news.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from airthrift.arrays import Bools, Floats, Integers
from airthrift.errors import InputError
from airthrift.files.tables import parse_table
from airthrift.mesh.formats.edge_list import LINK_COLUMNS, link_ends, note_one_way_links
from airthrift.mesh.network import Links, Network, Trace

COLUMNS = {**LINK_COLUMNS, "datetime": ["timestamp", "time"], "channel": []}

MAX_WINDOWS = 128
MAX_TRACE_VALUES = 200_000_000
_MAX_SWEEPS = 1_000_000


@dataclass(frozen=True)
class _Rows:
    time_s: Floats
    src: Integers
    link: Integers
    column: Integers
    pdr: Floats

    def __getitem__(self, which: Bools | Integers) -> "_Rows":
        return _Rows(*(values[which] for values in vars(self).values()))


def parse_k7(text: str, source: str) -> Network:
    """Read a trace. The JSON line is not trusted: real ones list channels that were never used."""
    table = parse_table(text, source, COLUMNS)
    # K7 ids are whole numbers, which pandas writes as 12.0 in a column with an empty cell.
    whole = pl.col("src", "dst").str.replace(r"^(\d+)\.0$", "$1")
    table = replace(table, frame=table.frame.with_columns(whole))
    ids, src, dst, is_link = link_ends(table, allow_empty=True)
    channel = table.numbers("channel", 0, 65535, default=-1)
    table.refuse(channel % 1 != 0, "channel", "is not a whole number")
    has_channel = channel[is_link] >= 0
    channels = np.unique(channel[is_link][has_channel])
    pairs, link = np.unique(src * len(ids) + dst, return_inverse=True)
    rows = _Rows(
        table.times_s("datetime")[is_link],
        src,
        link,
        np.searchsorted(channels, channel[is_link]),
        table.numbers("pdr", 0, 1)[is_link],
    )
    is_swept = np.isin(np.arange(len(pairs)), link[has_channel])
    if has_channel.any():
        pdr = _sweeps(rows[has_channel], pairs // len(ids), len(channels), source)
    else:
        windows = min(int(np.median(np.bincount(link))), MAX_WINDOWS)
        pdr = np.zeros(_shape(windows, 1, len(pairs), source))
    pdr[:, :, ~is_swept] = _reports(rows, len(pdr), len(pairs))[:, None, ~is_swept]

    links = Links.of(pairs // len(ids), pairs % len(ids), pdr.mean(axis=(0, 1)))
    unanswered = links[is_swept & (links.reverses() < 0)]
    # In a sweep every node sends, so a reverse with no row is dead, unless few have a reverse.
    if len(unanswered) <= is_swept.sum() / 2:
        links += Links.of(unanswered.dst, unanswered.src, 0.0)
        pdr = np.pad(pdr, [(0, 0), (0, 0), (0, len(unanswered))])
    window_s = max(float(np.ptp(rows.time_s)), 1.0) / len(pdr)
    trace = Trace(pdr.astype(np.float32), tuple(map(int, channels)), window_s)
    return note_one_way_links(replace(Network.of(ids, links, name=source), trace=trace))


def _sweeps(rows: _Rows, link_src: Integers, channels: int, source: str) -> Floats:
    """Delivery by window, channel and link, with every absent burst counted as lost."""
    group = rows.src * channels + rows.column
    sweep = _sweep_numbers(rows, group)
    sweeps = int(sweep.max()) + 1
    shape = _shape(min(sweeps, MAX_WINDOWS), channels, len(link_src), source)
    window_of = np.arange(sweeps) * shape[0] // sweeps
    # A link's rows in one sweep are averaged, so that a repeated row does not count twice.
    is_heard = rows.pdr > 0
    _, burst = np.unique(
        (sweep * channels + rows.column) * len(link_src) + rows.link, return_inverse=True
    )
    repeats = np.bincount(burst, is_heard).clip(min=1)
    pdr = np.zeros(shape)
    np.add.at(pdr, (window_of[sweep], rows.column, rows.link), rows.pdr / repeats[burst])
    pdr /= np.bincount(window_of)[:, None, None]
    if 1 < sweeps <= MAX_WINDOWS:
        # A recording starts and stops in mid-sweep: those senders had no turn, and lost nothing.
        for end, beside in [(0, 1), (sweeps - 1, sweeps - 2)]:
            had_turn = np.isin(
                link_src * channels + np.arange(channels)[:, None], group[sweep == end]
            )
            pdr[end] = np.where(had_turn, pdr[end], pdr[beside])
    return pdr


def _sweep_numbers(rows: _Rows, group: Integers) -> Integers:
    """The sweep of each row. Receivers stamp one burst seconds apart, so times are clustered."""
    series = rows.link * (rows.column.max() + 1) + rows.column
    order = np.lexsort((rows.time_s, series))
    gaps_s = np.diff(rows.time_s[order])[np.diff(series[order]) == 0]
    if not (gaps_s > 0).any():
        return np.zeros(len(group), np.int64)
    period_s = max(np.median(gaps_s[gaps_s > 0]), np.ptp(rows.time_s) / _MAX_SWEEPS)

    sweep = np.floor((rows.time_s - rows.time_s.min()) / period_s + 1e-9)
    # Counting a sender's own bursts follows a drifting period. Rows of PDR 0 stay out of it,
    # because tools fill them in afterwards, stamped with the start of the sweep.
    heard = np.flatnonzero(rows.pdr > 0)
    heard = heard[np.lexsort((rows.time_s[heard], group[heard]))]
    first = np.searchsorted(group[heard], group[heard])
    passed = np.cumsum(np.rint(np.diff(rows.time_s[heard], prepend=0.0) / period_s).clip(min=0))
    sweep[heard] = sweep[heard][first] + passed - passed[first]
    # Sweeps in which no node at all was heard are pauses of the experiment.
    return np.unique(sweep, return_inverse=True)[1]


def _reports(rows: _Rows, windows: int, links: int) -> Floats:
    """Mean delivery by window and link; a window with no report keeps the last known value."""
    elapsed = (rows.time_s - rows.time_s.min()) / max(np.ptp(rows.time_s), 1.0)
    cell = np.minimum(elapsed * windows, windows - 1).astype(np.int64) * links + rows.link
    count = np.bincount(cell, minlength=windows * links).reshape(windows, links)
    total = np.bincount(cell, rows.pdr, windows * links).reshape(windows, links)
    first = (count > 0).argmax(axis=0)
    latest = np.maximum.accumulate(np.where(count > 0, np.arange(windows)[:, None], first))
    return np.take_along_axis(total / count.clip(min=1), latest, axis=0)


def _shape(windows: int, channels: int, links: int, source: str) -> tuple[int, int, int]:
    if windows * channels * links > MAX_TRACE_VALUES:
        raise InputError(
            f"{source}: {windows} sweeps of {channels} channels and {links:,} links exceed "
            f"the limit of {MAX_TRACE_VALUES:,} values in a trace"
        )
    return windows, channels, links
