"""What all benchmarks share: timing a command, and printing a table for the docs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FIELD_DATA = Path(__file__).parents[2] / "shared" / "data"


@dataclass(frozen=True)
class Run:
    """One finished ``airthrift`` command."""

    wall_s: float
    peak_mb: float
    stdout: str


def run_command(*arguments: object, environment: Mapping[str, str] | None = None) -> Run:
    """Run ``airthrift`` in a new process, start-up included."""
    command = [sys.executable, "-m", "airthrift", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=stdout, stderr=stderr, env={**os.environ, **(environment or {})}
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{stderr.read()}")
        return Run(wall_s, usage.ru_maxrss / 1024, stdout.read())


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("\n| " + " | ".join(titles) + " |\n|" + "---|" * len(titles))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
