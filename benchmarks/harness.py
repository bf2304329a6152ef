"""What all benchmarks share: timing a command, and printing a table for the docs."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FIELD_DATA = Path(__file__).parents[2] / "shared" / "data"

# A process inherits its parent's peak memory, so the command is started from a small one.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Run:
    """One finished ``airthrift`` command."""

    wall_s: float
    peak_mb: float
    stdout: str


def run_command(*arguments: object, environment: Mapping[str, str] | None = None) -> Run:
    """Run ``airthrift`` in a new process, start-up included."""
    command = [sys.executable, "-m", "airthrift", *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *command],
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    wall_s, peak_kb = map(float, done.stderr.split()[-2:])
    return Run(wall_s, peak_kb / 1024, done.stdout)


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("\n| " + " | ".join(titles) + " |\n|" + "---|" * len(titles))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
