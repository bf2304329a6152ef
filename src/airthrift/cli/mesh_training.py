"""``mesh train``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from airthrift import api, mesh
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    print_facts,
    print_json,
    progress_bar,
    warn,
    written,
)
from airthrift.cli.groups import with_option_groups
from airthrift.cli.mesh_options import RunSetup

app = typer.Typer()


@app.command()
@with_option_groups
def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="For the model and its report.")
    ],
    setup: RunSetup,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Your networks. Default: generated ones."),
    ] = None,
    objective: Annotated[
        Literal["delay", "paper", "independent-set"], typer.Option(help="What to train for.")
    ] = "delay",
    architecture: Annotated[
        Literal["hetgnn", "homgnn", "cnn", "no-types", "no-meta-paths"],
        typer.Option(help="The model for the paper's objective."),
    ] = "hetgnn",
    rounds: Annotated[int, typer.Option(help="Message rounds, for independent sets.")] = 32,
    steps: Annotated[int | None, typer.Option(help="Default: a few minutes' worth.")] = None,
    load: Annotated[float, typer.Option(help="The load to train at on your networks.")] = 0.9,
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Train a scheduler. If it is interrupted, the same command resumes."""
    recipe = mesh.Recipe(objective, architecture, rounds, load, steps, seed)
    with progress_bar() as progress:
        result = api.mesh.train(
            files or (), recipe, setup.for_api(), output=output, progress=progress
        )
    warn(*result.notices)
    facts = result.to_json()
    if json:
        print_json(facts)
    else:
        trends = {
            name: f"{ends['first']:.4g} at first, {ends['last']:.4g} at last"
            for name, ends in facts["figures"].items()
        }
        print_facts({"steps": facts["steps"], **trends, **written(output, result.path.name)})
