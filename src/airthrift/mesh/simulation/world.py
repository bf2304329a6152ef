"""The state of a run, as the arrays that the compiled step works on.

Records keep the number of arrays small, since Numba counts references to each at every call.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.mesh.problem import Problem
from airthrift.mesh.simulation.conditions import MAX_COUNT, Conditions
from airthrift.mesh.simulation.traffic import Arrivals

Records = NDArray[np.void]

NONE = -1
HISTORY_POINTS = 200


def _record(kind: type, names: str) -> list[tuple[str, type]]:
    return [(name, kind) for name in names.split()]


LINK = np.dtype(
    _record(np.int32, "tx rx next_hop high arc first last channel tries ready spent spent_in")
    + _record(np.float64, "quality")
)
"""``first`` and ``last`` are the ends of its queue. ``channel`` is ``NONE`` unless it has ``tries``
in this slot, for the packets that were ``ready`` at its start. Hops over one high-speed ``arc``
share what is ``spent`` of its capacity."""

NODE = np.dtype(_record(np.int64, "buffer held busy_in offered delivered on_time dropped delay"))
PACKET = np.dtype(_record(np.int32, "behind born origin failures ready_in"))
RUN = np.dtype(
    _record(np.int64, "slots channels retries wait_limit deadline seed")
    + _record(np.int64, "slot stop window channel arrived free senders backlog")
    + _record(np.int64, "transmissions scheduled collisions conflicts excess")
    + _record(np.int64, "overflowed exhausted expired")
)
"""The settings, the place that the run has reached, and its counters."""


class Turn(NamedTuple):
    """The question for one slot and channel, as in ``SimulatedState``, and room for the answer."""

    queue: Integers
    capacity: Floats
    weight: Floats
    health: Floats
    selected: Bools


class World(NamedTuple):
    """Everything that the step reads and writes."""

    turn: Turn
    run: Records
    links: Records
    nodes: Records
    packets: Records
    """A pool. Each queue, and the packets not in use, are lists chained through ``behind``."""
    sending: Indices
    arrivals: Arrivals
    indptr: Indices
    indices: Indices
    capacity_levels: Floats
    delivery: Floats
    delays: Integers
    """How many packets left the network at each age."""
    backlog_history: Integers


def new_world(
    problem: Problem, conditions: Conditions, levels: Floats, delivery: Floats, seed: int
) -> World:
    """Empty queues, before the first slot."""
    count = len(problem.routes)
    nodes, run = np.zeros(len(problem.network), NODE), np.zeros(1, RUN)
    nodes["busy_in"] = run["free"] = run["window"] = run["channel"] = NONE
    run["slots"] = run["deadline"] = conditions.slots
    run["channels"], nodes["buffer"], run["seed"] = (
        problem.channels,
        conditions.buffer_packets,
        seed,
    )
    run["retries"] = MAX_COUNT if conditions.retries is None else conditions.retries
    run["wait_limit"] = conditions.wait_limit or NONE
    return World(
        Turn(
            np.zeros(count, np.int64),
            levels.mean(axis=1),
            np.zeros(count),
            np.ones(count),
            np.zeros(count, bool),
        ),
        run,
        _links(problem),
        nodes,
        np.zeros(0, PACKET),
        np.zeros(count, np.int32),
        Arrivals(np.zeros(0, np.int64), np.zeros(0, np.int64)),
        problem.conflicts.indptr,
        problem.conflicts.indices,
        levels,
        delivery,
        np.zeros(conditions.slots + 1, np.int64),
        np.zeros(min(HISTORY_POINTS, conditions.slots), np.int64),
    )


def with_arrivals(world: World, arrivals: Arrivals, stop: int) -> World:
    """Ready to run until the slot ``stop``, with a pool that can hold all these packets."""
    run, packets = world.run[0], world.packets
    run["stop"], run["arrived"] = stop, 0
    needed = run["backlog"] + len(arrivals.slot)
    if needed > len(packets):
        added = np.zeros(max(needed, 2 * len(packets)) - len(packets), PACKET)
        added["born"] = NONE
        added["behind"] = np.append(np.arange(1, len(added)) + len(packets), run["free"])
        run["free"], packets = len(packets), np.concatenate([packets, added])
    return world._replace(arrivals=arrivals, packets=packets)


def _links(problem: Problem) -> Records:
    hops = problem.routes.hops
    links = np.zeros(len(hops), LINK)
    links["tx"], links["rx"], links["high"] = hops.tx, hops.rx, hops.high
    links["next_hop"], links["quality"] = problem.routes.next_hop, hops.mean_quality
    links["first"] = links["last"] = links["channel"] = links["spent_in"] = NONE
    _, first_on_arc, arc = np.unique(hops.keys, return_index=True, return_inverse=True)
    links["arc"] = first_on_arc[arc]
    return links
