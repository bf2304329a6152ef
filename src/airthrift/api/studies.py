"""``sweep``."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import polars as pl

from airthrift.api.outputs import REPORT_FILE, write_with_report
from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.extras import require_extra
from airthrift.files.spreadsheets import to_csv
from airthrift.progress import Progress, silent
from airthrift.report.study import Section, study_report
from airthrift.study import results
from airthrift.study.definition import read_study
from airthrift.study.journal import open_journal

TableFormat = Literal["parquet", "csv"]


@dataclass(frozen=True)
class Swept:
    """A finished study."""

    table: pl.DataFrame
    sections: tuple[Section, ...]
    runs: int
    resumed: int
    """Runs that were taken from the journal."""
    files: tuple[Path, ...]

    @property
    def failed(self) -> int:
        """Runs that ended in an error."""
        return sum(len(section.failures) for section in self.sections)

    def to_json(self) -> dict[str, Any]:
        """The counts, the files, and each setting's means and intervals."""
        summary = [
            {"experiment": section.name}
            | dict(zip(section.factors, setting, strict=True))
            | {measure: estimate._asdict() for measure, estimate in estimates.items()}
            for section in self.sections
            for setting, estimates in section.estimates.items()
        ]
        counts = {"runs": self.runs, "resumed": self.resumed, "failed": self.failed}
        return {**counts, "files": list(map(str, self.files)), "summary": summary}


def sweep(
    file: str | Path,
    *,
    output: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    table_format: TableFormat = "parquet",
    retry_failed: bool = False,
    progress: Progress = silent,
) -> Swept:
    """Run a study on local processes, or on the Dask cluster at ``scheduler``.

    ``output`` gets the journal, the table and the report; runs already in its journal are kept.
    In a script, call this under ``if __name__ == "__main__":``, as the workers import the script.
    """
    require_extra("sweep", "distributed", "a study")
    from airthrift.study.workers import completed, connect

    if workers is not None and (scheduler or workers < 1):
        raise InputError("give either a positive number of local workers, or a scheduler")
    require_choice("the table's format", table_format, get_args(TableFormat))
    study = read_study(file)
    distinct = {run.key: run for run in study.runs}
    folder = None if output is None else Path(output)
    with open_journal(folder) as journal:
        known = {
            key for key, (_, error) in journal.results().items() if not (error and retry_failed)
        }
        pending = [run for key, run in distinct.items() if key not in known]
        if pending:
            with connect(scheduler, workers, len(pending)) as client:
                for done, (run, result) in enumerate(completed(client, pending), start=1):
                    journal.record(run.key, result)
                    progress("running the study", done / len(pending))
        rows = results.tidy_rows(study.runs, journal.results())
    table = results.to_table(rows)
    sections = tuple(results.summarise(each, rows) for each in study.experiments)
    files: tuple[Path, ...] = ()
    if folder:
        content, report = _encoded(table, table_format), study_report(study.title, sections)
        files = (
            write_with_report(folder, f"results.{table_format}", content, report),
            folder / REPORT_FILE,
        )
    return Swept(
        table, sections, len(study.runs), sum(run.key in known for run in study.runs), files
    )


def _encoded(table: pl.DataFrame, table_format: TableFormat) -> str | bytes:
    if table_format == "csv":
        return to_csv(table)
    content = io.BytesIO()
    table.write_parquet(content)
    return content.getvalue()
