"""``sweep``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from airthrift import api
from airthrift.cli.console import (
    JsonOption,
    print_facts,
    print_json,
    print_table,
    progress_bar,
    warn,
)

app = typer.Typer()

_MOST_MEASURES = 4
_MOST_FAILURES = 5


@app.command()
def sweep(
    file: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The grid of runs.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Default: STUDY-results, here."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(help="Local processes. Default: one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")
    ] = None,
    table_format: Annotated[
        Literal["parquet", "csv"], typer.Option("--format", help="The table of results.")
    ] = "parquet",
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Run again what failed before.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Run a study, or go on with one; exit 1 if any run failed."""
    with progress_bar() as progress:
        result = api.sweep(
            file,
            output=output or (None if json else f"{file.stem}-results"),
            workers=workers,
            scheduler=scheduler,
            table_format=table_format,
            retry_failed=retry_failed,
            progress=progress,
        )
    for section in result.sections:
        warn(*(f"{section.name} has no result {name}" for name in section.unknown_measures))
        warn(*(f"{run}: {why}" for run, why in section.failures[:_MOST_FAILURES]), label="failed")
    if json:
        print_json(result.to_json())
    else:
        for section in result.sections:
            measures = section.measures[:_MOST_MEASURES]
            rows = [
                [", ".join(map(str, setting)), *(format(estimates[name]) for name in measures)]
                for setting, estimates in section.estimates.items()
            ]
            print_table([f"{section.name}: {', '.join(section.factors)}", *measures], rows)
            print()
        counts = f"{result.runs}, of which {result.resumed} resumed and {result.failed} failed"
        print_facts({"runs": counts, "written": ", ".join(map(str, result.files))})
    raise typer.Exit(1 if result.failed else 0)
