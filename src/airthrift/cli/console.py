"""What all commands share: the common options, results on stdout and progress on stderr."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from airthrift.api.outputs import REPORT_FILE
from airthrift.progress import Progress

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
SeedOption = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, help="Equal seeds give equal results.")
]

_QUIET_S = 1.0


def print_json(result: Mapping[str, object]) -> None:
    """Print the one JSON object of a ``--json`` call."""
    print(json.dumps(result, allow_nan=False))


def print_facts(facts: Mapping[str, object]) -> None:
    """Print names and values in two aligned columns."""
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {printable(value)}")


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose first column is names and whose others are figures."""
    lines = [list(titles), *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *figures in lines:
        aligned = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=True))
        print(name.ljust(widths[0]), *aligned, sep="  ")


def listing(values: Sequence[object], most: int = 12) -> str:
    """The first few values, separated by commas, and a count of the rest."""
    rest = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(str, values[:most])) + rest if values else "none"


def written(output: Path | None, name: str) -> dict[str, object]:
    """The line that says where a result and its report are, if anywhere."""
    if output is None:
        return {"written": f"nothing; add -o DIR for {name} and a report"}
    return {"written": f"{output / name}, {output / REPORT_FILE}"}


def warn(*messages: str, label: str = "note") -> None:
    """Print each message on stderr."""
    for message in messages:
        print(f"{label}: {printable(message)}", file=sys.stderr)


class NoteHandler(logging.Handler):
    """Shows what the library logs as notes on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print one record."""
        warn(record.getMessage())


def printable(value: object) -> str:
    """``value`` as text, with any terminal control character from a user's file spelled out."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(value))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show work that lasts over a second: a bar on a terminal, a line for each step elsewhere."""
    started = time.monotonic()
    show: Progress | None = None
    with ExitStack() as stack:

        def report(step: str, done: float) -> None:
            nonlocal show
            if time.monotonic() - started >= _QUIET_S:
                show = show or stack.enter_context(_bar() if sys.stderr.isatty() else _lines())
                show(step, done)

        yield report


@contextmanager
def _lines() -> Iterator[Progress]:
    shown = None

    def show(step: str, done: float) -> None:
        nonlocal shown
        if step != shown:
            shown = step
            warn(step, label="working")

    yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda step, done: bar.update(task, description=step, completed=min(done, 0.999))
