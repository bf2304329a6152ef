"""The ``airthrift`` program."""

import logging
import sys
from typing import Annotated

import typer

from airthrift.cli import (
    backscatter_control,
    backscatter_models,
    backscatter_signals,
    demonstration,
    mesh_deployment,
    mesh_networks,
    mesh_planning,
    mesh_simulation,
    mesh_training,
    studies,
)
from airthrift.cli.console import NoteHandler, warn
from airthrift.cli.process import tune_process
from airthrift.errors import AirthriftError


def _group(purpose: str, *parts: typer.Typer) -> typer.Typer:
    group = typer.Typer(
        help=purpose,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for part in parts:
        group.add_typer(part)
    return group


app = _group(
    "Spend less airtime and less power in IoT radio networks.", demonstration.app, studies.app
)
app.add_typer(
    _group(
        "Schedule the links of a multi-hop network.",
        mesh_networks.app,
        mesh_planning.app,
        mesh_simulation.app,
        mesh_training.app,
        mesh_deployment.app,
    ),
    name="mesh",
)
app.add_typer(
    _group(
        "Hold an RFID reader's goodput on the least energy.",
        backscatter_control.app,
        backscatter_models.app,
        backscatter_signals.app,
    ),
    name="backscatter",
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"airthrift {version('airthrift')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run one command. Exit with 0 when done, 1 when a check failed and 2 on bad input."""
    log = logging.getLogger("airthrift")
    log.handlers = [NoteHandler()]
    log.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="airthrift")
    except AirthriftError as error:
        warn(str(error), label="error")
        sys.exit(error.exit_code)


def program() -> None:
    """The entry point, which has the process to itself."""
    tune_process()
    main()
