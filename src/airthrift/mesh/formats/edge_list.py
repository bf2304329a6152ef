"""Edge lists: a table with the columns ``src``, ``dst`` and ``pdr``."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from airthrift.arrays import Bools, Integers
from airthrift.errors import InputError
from airthrift.files.tables import Table, parse_table
from airthrift.mesh.network import Links, Network
from airthrift.mesh.network.links import link_keys

Meaning = TypeVar("Meaning")

END_COLUMNS = {
    "src": ["source", "from", "tx", "sender"],
    "dst": ["destination", "dest", "target", "to", "rx", "receiver"],
}
LINK_COLUMNS = {
    **END_COLUMNS,
    "pdr": ["prr", "delivery", "delivery ratio", "packet delivery ratio"],
}
_OPTIONAL = {"radio": ["speed"], "capacity": []}
_IS_HIGH = {False: ["low", "lowspeed"], True: ["high", "highspeed"]}


def parse_edge_list(text: str, source: str) -> Network:
    """Read one directed link a row. Rows that repeat a link are averaged."""
    table = parse_table(text, source, LINK_COLUMNS, _OPTIONAL)
    ids, src, dst, is_link = link_ends(table)
    high = np.array(read_words(table, "radio", _IS_HIGH))[is_link]
    capacity = table.numbers("capacity", 1, default=np.inf)[is_link]
    _, first, link = np.unique(link_keys(src, dst, high), return_index=True, return_inverse=True)
    pdr = np.bincount(link, table.numbers("pdr", 0, 1)[is_link]) / np.bincount(link)
    links = Links.of(src[first], dst[first], pdr, high[first], capacity[first])
    network = Network.of(ids, links, name=source)
    if repeats := len(link) - len(first):
        network = network.with_notices(f"{repeats} rows repeat a link; their PDRs are averaged")
    return note_one_way_links(_note_lookalikes(network))


def _note_lookalikes(network: Network) -> Network:
    """Ids are taken exactly as written, so a slip of the keyboard makes a new node."""
    first_spelling: dict[str, str] = {}
    for name in network.ids:
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".0").rstrip(".")
        if (other := first_spelling.setdefault(plain, name)) != name:
            return network.with_notices(
                f"{other!r} and {name!r} are spelled almost alike, and are read as two nodes"
            )
    return network


def link_ends(
    table: Table, allow_empty: bool = False
) -> tuple[list[str], Integers, Integers, Bools]:
    """Node ids, both ends of each link, and which rows are links: those between two nodes.

    Ids are in natural order, so that the order of the rows does not change a result.
    """
    src, dst = (table.text(end, "" if allow_empty else None) for end in END_COLUMNS)
    is_link = (src != dst) & (src != "") & (dst != "")
    if not is_link.any():
        raise InputError(f"{table.source}: no row joins two different nodes")
    names = pl.concat([src, dst]).unique().to_list()
    ids = sorted(filter(None, names), key=lambda name: (len(name), name))
    numbers = pl.Enum(ids)
    src_numbers, dst_numbers = (
        end.filter(is_link).cast(numbers).to_physical().to_numpy().astype(np.int64)
        for end in (src, dst)
    )
    return ids, src_numbers, dst_numbers, is_link.to_numpy()


def read_words(
    table: Table, column: str, meanings: Mapping[Meaning, Sequence[str]]
) -> list[Meaning]:
    """The meaning of each cell of a column of keywords. An empty cell has the first meaning."""
    known = {word: meaning for meaning, words in meanings.items() for word in words}
    words = table.text(column, next(iter(known))).str.to_lowercase().str.replace_all(r"[\W_]", "")
    choices = ", ".join(spellings[0] for spellings in meanings.values())
    table.refuse(~words.is_in(list(known)), column, f"is not one of {choices}")
    return [known[word] for word in words]


def note_one_way_links(network: Network) -> Network:
    """Tell the user how many links rest on the assumption that both directions are equal."""
    is_live = network.links.pdr > 0
    one_way = int((is_live & (network.links.reverses() < 0)).sum())
    if not one_way:
        return network
    return network.with_notices(
        f"{one_way} of {is_live.sum()} links are measured one way only; "
        "the reverse direction is taken as equal"
    )
