"""Link-layer addresses: from the user's table, from the ids, or as Cooja would assign them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from airthrift.errors import InputError
from airthrift.files.tables import read_table
from airthrift.mesh.formats.positions import ID_COLUMN

_COLUMNS = {
    **ID_COLUMN,
    "address": ["addr", "eui64", "eui", "mac", "mac address", "linkaddr", "link-layer address"],
}
_RESERVED = (bytes(8), b"\xff" * 8)  # TSCH queues beacons and broadcasts under these


def read_addresses(path: str | Path) -> dict[str, bytes]:
    """Read a table with the columns ``id`` and ``address``, an EUI-64 in any usual spelling."""
    table = read_table(path, _COLUMNS)
    ids, addresses = table.text("id"), [_parse(text) for text in table.text("address")]
    table.refuse(~ids.is_first_distinct(), "id", "is listed twice")
    is_bad = np.array([address is None for address in addresses])
    table.refuse(is_bad, "address", "is not a unicast EUI-64 like 00:12:4b:00:06:0d:b4:59")
    return {node: address for node, address in zip(ids, addresses, strict=True) if address}


def assign_addresses(
    ids: Sequence[str], given: Mapping[str, bytes] | None
) -> tuple[list[bytes], tuple[str, ...]]:
    """An address for each of ``ids``, and a notice if they are made up."""
    if given is None:
        given = {node: address for node in ids if (address := _parse(node))}
        if len(given) < len(ids):
            return _cooja_addresses(ids)
    if missing := [node for node in ids if node not in given]:
        raise InputError(
            f"the address table lacks {len(missing)} nodes of the plan: "
            + ", ".join(map(repr, missing[:10]))
        )
    owner: dict[bytes, str] = {}
    for node in ids:
        if owner.setdefault(given[node], node) != node:
            raise InputError(
                f"{owner[given[node]]!r} and {node!r} have one address, {given[node].hex(':')}"
            )
    return list(owner), ()


def _parse(text: str) -> bytes | None:
    digits = re.sub(r"[:.\- ]", "", text.lower().removeprefix("0x"))
    address = bytes.fromhex(digits) if re.fullmatch(r"[0-9a-f]{16}", digits) else None
    return None if address in _RESERVED else address


def _cooja_addresses(ids: Sequence[str]) -> tuple[list[bytes], tuple[str, ...]]:
    """Cooja repeats a mote's 16-bit number four times."""
    is_numbered = all(re.fullmatch(r"[1-9][0-9]{0,3}", node) for node in ids)
    numbers = [int(node) for node in ids] if is_numbered else range(1, len(ids) + 1)
    addresses = [
        number.to_bytes(2) * 4 if number < 0xFFFF else number.to_bytes(8) for number in numbers
    ]
    which = "of the same numbers" if is_numbered else f"1 to {len(ids)}, in the plan's order"
    return addresses, (
        f"the addresses are those of Cooja motes {which}; for real motes, give --addresses "
        "a table with the columns id,address",
    )
