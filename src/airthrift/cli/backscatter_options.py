"""The options that several backscatter commands share."""

from pathlib import Path
from typing import Annotated

import typer

ReaderOption = Annotated[
    str,
    typer.Option(
        metavar="URL", help="sim:SCENARIO, replay:SAMPLES, llrp://HOST[:PORT] or zmq://HOST:PORT."
    ),
]
MaxPowerOption = Annotated[
    float | None, typer.Option(help="Never transmit above this, probes included.")
]
RegionOption = Annotated[
    str | None, typer.Option(help="fcc, etsi or etsi-upper. By default, the reader's own.")
]
AntennaGainOption = Annotated[float, typer.Option(help="For the region's radiated limit.")]
CableLossOption = Annotated[float, typer.Option(help="For the region's radiated limit.")]
ProfileOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The reader's draw: m5e, rf or a TOML file.")
]
LatencyOption = Annotated[float, typer.Option(help="The longest that the carrier may stay off.")]
ModelOption = Annotated[
    Path | None, typer.Option(help="A model from `train`, instead of the shipped one.")
]
