"""``mesh export``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airthrift.api.outputs import protect
from airthrift.mesh.export import Bundle, Target, export_plan, read_addresses
from airthrift.mesh.formats import read_network
from airthrift.mesh.slotframe import read_plan


@dataclass(frozen=True)
class Exported:
    """The files for one target, and the folder that holds them, if any."""

    target: Target
    bundle: Bundle
    folder: Path | None

    def to_json(self) -> dict[str, Any]:
        """The names of the files; or their contents too, if they were written nowhere."""
        contents = {} if self.folder else {"contents": dict(self.bundle.files)}
        return {
            "target": self.target,
            "firmware": self.bundle.firmware,
            "files": list(self.bundle.files),
            "notices": list(self.bundle.notices),
            **contents,
        }


def export(
    plan_file: str | Path,
    to: Target,
    *,
    addresses: str | Path | None = None,
    perfect_links: bool = False,
    replay: str | Path | None = None,
    output: str | Path | None = None,
) -> Exported:
    """Export a plan. ``addresses`` is a table of ``id,address``, and ``replay`` a trace file."""
    bundle = export_plan(
        read_plan(plan_file),
        to,
        addresses=None if addresses is None else read_addresses(addresses),
        perfect_links=perfect_links,
        replay=None if replay is None else read_network(replay),
    )
    if output is None:
        return Exported(to, bundle, None)
    for source in (plan_file, addresses, replay):
        protect(source, output, *bundle.files)
    bundle.write(output)
    return Exported(to, bundle, Path(output))
