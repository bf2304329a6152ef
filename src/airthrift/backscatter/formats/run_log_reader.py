"""The reads in a run log."""

from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from airthrift.backscatter.formats.run_log import FORMAT, VERSION
from airthrift.errors import InputError
from airthrift.files.documents import parse_json, require_format

Reads = tuple[str, int, int, float | None, float, float]
"""EPC, antenna, reads, RSSI, and the start and end of their interval."""


class _Interval(TypedDict):
    time_s: Annotated[float, Field(ge=0, le=1e9)]
    reads: dict[str, Annotated[int, Field(ge=0, le=10**9)]]
    rssi_dbm: dict[str, Annotated[float, Field(ge=-1000, le=1000)]]


def parse_reads(text: str, source: str) -> tuple[list[Reads], tuple[str, ...]]:
    """The reads of every run, as if each had begun when the one before it ended, and notices."""
    intervals, rows = TypeAdapter(_Interval), list[Reads]()
    began_s, now_s, damaged = 0.0, 0.0, 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith('{"format"'):
            place = f"{source}, line {number}"
            require_format(parse_json(line, place), FORMAT, VERSION, place)
            began_s = now_s
        elif line.strip() and not line.startswith('{"summary"'):
            try:
                seen = intervals.validate_json(line)
            except ValidationError:
                damaged += 1
                continue
            start_s, now_s = now_s, began_s + seen["time_s"]
            rows += [
                (epc, 0, reads, seen["rssi_dbm"].get(epc), start_s, now_s)
                for epc, reads in seen["reads"].items()
            ]
    if not rows:
        raise InputError(f"{source}: the log holds no reads")
    return rows, (f"{source}: left out {damaged} damaged line(s)",) if damaged else ()
