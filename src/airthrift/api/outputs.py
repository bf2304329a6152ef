"""What commands write: a result beside its report, and never over their own input."""

import contextlib
from pathlib import Path

from airthrift.errors import InputError
from airthrift.files.atomic import write_file

REPORT_FILE = "report.html"


def write_with_report(folder: str | Path, name: str, content: str | bytes, report: str) -> Path:
    """Write a result under ``name`` and its report, and return the result's path."""
    path = write_file(Path(folder) / name, content)
    write_file(Path(folder) / REPORT_FILE, report)
    return path


def protect(source: str | Path | None, output: str | Path | None, *names: str) -> None:
    """Refuse an ``output`` that is the file ``source``, or a folder that has it under a name."""
    if source is None or output is None:
        return
    for target in (Path(output), *(Path(output) / name for name in names)):
        with contextlib.suppress(OSError):
            if target.samefile(source):
                raise InputError(f"{source}: the output would replace it; choose another with -o")
