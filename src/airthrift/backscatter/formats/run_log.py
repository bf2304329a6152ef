"""The log of a run, in JSON Lines. Each line reaches the system whole as its interval ends."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from airthrift.backscatter.link import Goal, Observation
from airthrift.errors import InputError

FORMAT, VERSION = "airthrift-run-log", 1

_HEAD_BYTES = 100


class RunLog:
    """Writes lines to a file, or nowhere."""

    def __init__(self, file: BinaryIO | None) -> None:
        self._file = file

    def start(self, facts: Mapping[str, object]) -> None:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self.write({"format": FORMAT, "version": VERSION, "started": started, **facts})

    def interval(self, end_s: float, goal: Goal, seen: Observation) -> None:
        if self._file is None:
            return
        rssis_dbm = {epc: round(dbm, 1) for epc, dbm in seen.rssi_dbm.items() if math.isfinite(dbm)}
        self.write(
            {
                "time_s": round(end_s, 4),
                "target": goal.reads_per_s,
                "power_dbm": seen.setting.power_dbm,
                "rate": seen.setting.rate.name,
                "carrier_s": round(seen.carrier_s, 4),
                "pause_s": round(seen.pause_s, 4),
                "sleep": seen.setting.sleep,
                "connected": seen.connected,
                "reads": dict(seen.reads),
                "rssi_dbm": rssis_dbm,
            }
        )

    def write(self, record: Mapping[str, object]) -> None:
        if self._file is None:
            return
        try:
            self._file.write(json.dumps(record).encode() + b"\n")
        except OSError as error:
            raise InputError(f"{self._file.name}: cannot be written ({error.strerror})") from None


@contextmanager
def open_log(path: Path | None) -> Iterator[RunLog]:
    """Append to ``path``, so that an earlier run's log is never lost."""
    if path is None:
        yield RunLog(None)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file() and not _is_log(path):
            raise InputError(f"{path}: is no run log, so none is appended; choose another with -o")
        file = path.open("ab", buffering=0)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None
    with file:
        yield RunLog(file)


def _is_log(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return not head or begins_as_log(head)


def begins_as_log(data: bytes) -> bool:
    """Whether the format is named where a log names it."""
    return FORMAT.encode() in data[:_HEAD_BYTES]
