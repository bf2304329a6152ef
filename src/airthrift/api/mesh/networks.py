"""``mesh generate`` and ``mesh inspect``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airthrift.mesh import deployment as deployments
from airthrift.mesh.formats import network_json, read_network, write_network
from airthrift.mesh.network import Network
from airthrift.mesh.summary import Summary, summarise


@dataclass(frozen=True)
class Generated:
    """A generated network, and the file that holds it, if any."""

    network: Network
    path: Path | None

    @property
    def summary(self) -> Summary:
        """What ``inspect`` would say of it."""
        return summarise(self.network)

    def to_json(self) -> dict[str, Any]:
        """The content of the network file."""
        return network_json.to_document(self.network)


def generate(
    deployment: deployments.Deployment | None = None,
    *,
    seed: int = 0,
    output: str | Path | None = None,
) -> Generated:
    """Draw a network and write it to ``output``, or to ``network.json`` if that is a folder."""
    network = deployments.generate(deployment, seed)
    if output is None:
        return Generated(network, None)
    path = Path(output)
    return Generated(
        network, write_network(network, path / "network.json" if path.is_dir() else path)
    )


def inspect(file: str | Path, *, range_m: float | None = None) -> Summary:
    """Summarise a network file."""
    return summarise(read_network(file, range_m=range_m))
