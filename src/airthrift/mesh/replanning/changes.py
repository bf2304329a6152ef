"""What has to be changed on each node to get from one plan to the next."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any, Literal

from airthrift.mesh.slotframe import Plan

_Cell = tuple[int, int, str, str, bool]
_CELLS_NAMED = 3
_FRAME_SETTINGS = ("length", "hopping", "slot_ms", "max_attempts")


@dataclass(frozen=True)
class NodeCell:
    """One end of a cell."""

    slot: int
    channel: int
    direction: Literal["tx", "rx"]
    neighbour: str
    radio: Literal["low", "high"]

    def __str__(self) -> str:
        way = "to" if self.direction == "tx" else "from"
        channel = self.channel if self.radio == "low" else "high"
        return f"slot {self.slot}/{channel} {way} {self.neighbour}"


@dataclass(frozen=True)
class NodeChange:
    """Everything that is new for one node."""

    id: str
    parents_before: tuple[str, ...]
    parents_after: tuple[str, ...]
    add: tuple[NodeCell, ...]
    remove: tuple[NodeCell, ...]

    def __str__(self) -> str:
        before, after = (
            ", ".join(each) or "none" for each in (self.parents_before, self.parents_after)
        )
        parts = [f"parent {before} -> {after}"] if before != after else []
        for verb, cells in [("add", self.add), ("remove", self.remove)]:
            if cells:
                rest = f" and {len(cells) - _CELLS_NAMED} more" if len(cells) > _CELLS_NAMED else ""
                parts.append(f"{verb} {', '.join(map(str, cells[:_CELLS_NAMED]))}{rest}")
        return "; ".join(parts)


@dataclass(frozen=True)
class Changes:
    """The difference between two plans. A moved cell counts twice: as removed, and as added."""

    cells_before: int
    added: int
    removed: int
    settings: dict[str, tuple[Any, Any]]
    """The frame's settings that differ, before and after. They concern every node."""
    nodes: tuple[NodeChange, ...]

    @property
    def share(self) -> float:
        """Cells added and removed, over the cells of the previous plan."""
        return round((self.added + self.removed) / max(self.cells_before, 1), 6)

    def to_json(self) -> dict[str, Any]:
        """The changes as plain data."""
        return {"share": self.share, **asdict(self)}


def changes_between(before: Plan, after: Plan) -> Changes:
    """Compare two plans by their node ids."""
    old, new = _cells(before), _cells(after)
    added, removed = _by_node(new - old), _by_node(old - new)
    old_parents, new_parents = _parents(before), _parents(after)
    settings = {name: (getattr(before, name), getattr(after, name)) for name in _FRAME_SETTINGS}
    return Changes(
        cells_before=len(before.cells),
        added=(new - old).total(),
        removed=(old - new).total(),
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
        nodes=tuple(
            NodeChange(
                node, old_parents[node], new_parents[node], tuple(added[node]), tuple(removed[node])
            )
            for node in dict.fromkeys(after.ids + before.ids)
            if added[node] or removed[node]
        ),
    )


def _cells(plan: Plan) -> Counter[_Cell]:
    cells = plan.cells
    columns = cells.slot.tolist(), cells.channel.tolist()
    ends = plan.names(cells.tx.tolist()), plan.names(cells.rx.tolist())
    return Counter(zip(*columns, *ends, cells.high.tolist(), strict=True))


def _by_node(cells: Counter[_Cell]) -> dict[str, list[NodeCell]]:
    by_node = defaultdict(list)
    for slot, channel, tx, rx, high in cells.elements():
        by_node[tx].append(NodeCell(slot, channel, "tx", rx, "high" if high else "low"))
        by_node[rx].append(NodeCell(slot, channel, "rx", tx, "high" if high else "low"))
    return by_node


def _parents(plan: Plan) -> dict[str, tuple[str, ...]]:
    parents: dict[str, tuple[str, ...]] = defaultdict(tuple)
    links = zip(plan.names(plan.hops.tx), plan.names(plan.hops.rx), strict=True)
    for tx, rx in dict.fromkeys(links):
        parents[tx] += (rx,)
    return parents
