"""``backscatter decode``, ``inspect`` and ``emulate``."""

import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from airthrift.api import backscatter as api
from airthrift.cli.console import (
    JsonOption,
    SeedOption,
    print_facts,
    print_json,
    print_table,
    progress_bar,
    warn,
    written,
)

if TYPE_CHECKING:
    from airthrift.api.backscatter.inspection import Readings

app = typer.Typer()

_LISTED_FRAMES = 20


def _hertz(text: str) -> float:
    """A number, with k or M as GNU Radio takes them."""
    return float(text.replace("k", "e3").replace("M", "e6"))


@app.command()
def decode(
    file: Annotated[Path, typer.Argument(help="SigMF, raw complex64, .mat or text.")],
    sample_rate: Annotated[
        float | None,
        typer.Option(
            metavar="HZ", parser=_hertz, help="Such as 2e6 or 800k; SigMF states its own."
        ),
    ] = None,
    variable: Annotated[str | None, typer.Option(help="Which signal of a .mat file.")] = None,
    responses: Annotated[
        bool, typer.Option("--responses", help="Add each reply's channel response to the JSON.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for frames.json and report.html."),
    ] = None,
    plot_from_s: Annotated[float, typer.Option(help="Where the report's close-ups start.")] = 0.0,
    as_json: JsonOption = False,
) -> None:
    """Decode the Gen2 commands and replies in a recording."""
    with progress_bar() as progress:
        result = api.decode(
            file,
            sample_rate,
            variable=variable,
            responses=responses,
            output=output,
            plot_from_s=plot_from_s,
            progress=progress,
        )
    warn(*result.notices)
    if as_json:
        return print_json(result.to_json())
    for frame in result.frames[:_LISTED_FRAMES]:
        link = frame.probe.link if frame.probe else ""
        check = frame.verdict and f"CRC {frame.verdict}"
        start = f"{frame.start_s * 1e3:10.3f} ms"
        print(f"{start}  {frame.kind:<12} {check:<10} {link:<15} {frame.summary}")
    if len(result.frames) > _LISTED_FRAMES:
        print(f"... and {len(result.frames) - _LISTED_FRAMES} more; --json or -o gives them all")
    facts = {
        "frames": ", ".join(f"{count} {kind}" for kind, count in result.counts.items()) or "none",
        "failed checksums": sum(frame.crc_ok is False for frame in result.frames),
        "unreadable commands": result.unreadable,
        "different EPCs": len(result.epcs),
    }
    return print_facts(facts | written(output, "frames.json"))


@app.command()
def inspect(
    file: Annotated[
        Path, typer.Argument(help="An ItemTest export, LLRP bytes, a pcap file or a run log.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Give each tag's read rate and RSSI in a reader's log."""
    result = api.inspect(file)
    warn(*result.notices)
    if as_json:
        return print_json(result.to_json())
    print_facts(
        {
            "reads": result.reads,
            "tags": result.tags,
            "duration, s": _figure(result.duration_s, 3),
            "reads a second": _figure(result.reads_per_s),
        }
    )
    print()
    titles = ["EPC", "antenna", "reads", "reads/s", "mean RSSI, dBm", "lowest", "highest"]
    return print_table(titles, map(_row, result.by_antenna + result.by_tag_and_antenna))


@app.command()
def emulate(
    port: Annotated[int, typer.Option(min=0, max=65534, help="0 takes any free port.")] = 5084,
    capabilities: Annotated[
        Path | None, typer.Option(help="A real reader's capabilities message, or its body.")
    ] = None,
    scenario: Annotated[str, typer.Option(help="A scenario's name or TOML file.")] = "shelf",
    sdr: Annotated[bool, typer.Option("--sdr", help="Be an SDR on ZeroMQ instead.")] = False,
    duration: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Stop after this long, not at Ctrl-C.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Serve a simulated LLRP reader on 127.0.0.1, in real time."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        result = api.emulate(
            port,
            capabilities=capabilities,
            scenario=scenario,
            sdr=sdr,
            duration_s=duration,
            seed=seed,
            ready=lambda url: warn(url, label="listening"),
        )
    finally:
        signal.signal(signal.SIGTERM, previous)
    if as_json:
        return print_json(result.to_json())
    return print_facts(
        {
            "simulated reads": result.reads,
            "carrier on, s": _figure(result.carrier_s),
            "highest power, dBm": _figure(result.max_power_dbm, 2),
        }
    )


def _row(row: "Readings") -> list[object]:
    figures = row.reads_per_s, row.mean_rssi_dbm, row.min_rssi_dbm, row.max_rssi_dbm
    epc = "all" if row.epc is None else row.epc
    return [epc, row.antenna or "-", row.reads, *map(_figure, figures)]


def _figure(value: float | None, decimals: int = 1) -> str:
    return "-" if value is None else f"{value:.{decimals}f}"
