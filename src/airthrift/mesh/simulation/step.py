"""The simulator's step. Every loop, compiled or in Python, is a few lines around it.

A slot opens with its arrivals, links are put on the air channel by channel, and then all of them
transmit at once, so a packet crosses at most one link a slot.
"""

import numpy as np

from airthrift.compiled import bare_kernel, inline, part
from airthrift.mesh.simulation.queues import expire, fail, forward, originate
from airthrift.mesh.simulation.world import NONE, Turn, World

_LOSS, _SHADOWING = 0, 1


@bare_kernel
def advance(world: World) -> bool:
    """Act on ``turn.selected``, and put the next question in ``turn``; False at the stop."""
    run, turn = world.run[0], world.turn
    if run["channel"] != NONE:
        for link in range(len(turn.selected)):
            if turn.selected[link] and turn.weight[link] > 0:
                put_on_air(world, link, run["channel"], _claim_capacity(world, link))
    while True:
        if run["channel"] == run["channels"] - 1:
            close_slot(world)
        if run["channel"] == NONE:
            if run["slot"] == run["stop"]:
                return False
            open_slot(world)
        run["channel"] += 1
        if _weigh(world):
            return True


@bare_kernel
def open_slot(world: World) -> None:
    """Add this slot's arrivals, and draw its capacities if they vary."""
    run, arrivals = world.run[0], world.arrivals
    while run["arrived"] < len(arrivals.slot) and arrivals.slot[run["arrived"]] == run["slot"]:
        originate(world, arrivals.link[run["arrived"]])
        run["arrived"] += 1
    window = run["slot"] * len(world.delivery) // run["slots"] if len(world.delivery) > 1 else 0
    if window != run["window"]:
        _enter_window(world, window)
    levels = world.capacity_levels.shape[1]
    if levels > 1:
        for link in range(len(world.links)):
            chance = uniform(run["seed"], run["slot"], 2 * world.links[link]["arc"] + _SHADOWING)
            world.turn.capacity[link] = world.capacity_levels[link, int(chance * levels)]


@part
def put_on_air(world: World, link: int, channel: int, tries: int) -> None:
    """Have ``link`` transmit up to ``tries`` times in this slot."""
    run, hop, queue = world.run[0], world.links[link], world.turn.queue[link]
    hop["channel"], hop["tries"], hop["ready"] = channel, tries, queue
    if not hop["high"]:
        world.nodes[hop["tx"]]["busy_in"] = world.nodes[hop["rx"]]["busy_in"] = run["slot"]
    run["scheduled"] += queue
    run["excess"] += max(queue - tries, 0)
    world.sending[run["senders"]] = link
    run["senders"] += 1


@bare_kernel
def close_slot(world: World) -> None:
    """Transmit. Links that conflict on a channel all fail; the others fail by chance."""
    run = world.run[0]
    steps = world.delivery.shape[1]
    for sender in range(run["senders"]):
        link = world.sending[sender]
        step = (run["slot"] + world.links[link]["channel"]) % steps if steps > 1 else 0
        rivals = _rivals(world, link)
        run["collisions"] += rivals > 0
        run["conflicts"] += rivals
        if rivals == 0:
            _transmit(world, link, world.delivery[run["window"], step, link])
        else:
            run["transmissions"] += 1
            fail(world, link)
    for sender in range(run["senders"]):
        world.links[world.sending[sender]]["channel"] = NONE
    if run["wait_limit"] != NONE:
        for link in range(len(world.links)):
            expire(world, link, run["slot"] + 1 - run["wait_limit"])
    history = world.backlog_history
    history[run["slot"] * len(history) // run["slots"]] += run["backlog"]
    run["slot"] += 1
    run["channel"], run["senders"] = NONE, 0


@part
def queue_weight(turn: Turn, link: int, pressure: float) -> float:
    """MaxWeight's measure: ``pressure``, with the link's quality in it, times the packets sent."""
    weight: float = pressure * min(turn.queue[link], turn.capacity[link]) * turn.health[link]
    return weight


@inline
def uniform(seed: int, slot: int, stream: int) -> float:
    """A number in [0, 1) that depends on its arguments alone (SplitMix64's finaliser).

    A link therefore meets the same luck in a slot, whichever scheduler is running.
    """
    bits = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(slot << 32 | stream)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ bits >> np.uint64(31)) >> np.uint64(11)) * 2.0**-53


@part
def _weigh(world: World) -> bool:
    """Give a weight to each link that could send on this channel; False if there is none."""
    slot, turn, is_any = world.run[0]["slot"], world.turn, False
    for link in range(len(turn.queue)):
        turn.weight[link], queue = 0.0, turn.queue[link]
        if queue > 0:
            hop = world.links[link]
            busy_in = max(world.nodes[hop["tx"]]["busy_in"], world.nodes[hop["rx"]]["busy_in"])
            if hop["channel"] == NONE and (hop["high"] or busy_in < slot):
                turn.weight[link] = queue_weight(turn, link, queue * hop["quality"])
                is_any |= turn.weight[link] > 0
    return is_any


@part
def _enter_window(world: World, window: int) -> None:
    """A trace is spread over the run. Schedulers learn how each link does in the present part."""
    world.run[0]["window"] = window
    windows, steps, links = world.delivery.shape
    for link in range(links if windows > 1 else 0):
        total = 0.0
        for step in range(steps):
            total += world.delivery[window, step, link]
        world.turn.health[link] = total / steps / world.links[link]["quality"]


@part
def _claim_capacity(world: World, link: int) -> int:
    """As many packets as wait and fit, after the other hops over the same high-speed arc."""
    arc, slot = world.links[world.links[link]["arc"]], world.run[0]["slot"]
    spent = arc["spent"] if arc["high"] and arc["spent_in"] == slot else 0
    packets = int(min(world.turn.queue[link], world.turn.capacity[link] - spent))
    arc["spent"], arc["spent_in"] = spent + packets, slot
    return packets


@part
def _transmit(world: World, link: int, delivery: float) -> None:
    """Each try sends the first packet, and succeeds or fails by itself."""
    run, hop = world.run[0], world.links[link]
    while hop["tries"] > 0 and hop["ready"] > 0:
        hop["tries"] -= 1
        run["transmissions"] += 1
        if uniform(run["seed"] + (hop["tries"] << 40), run["slot"], 2 * link + _LOSS) < delivery:
            forward(world, link)
            hop["ready"] -= 1
        else:
            hop["ready"] -= fail(world, link)


@part
def _rivals(world: World, link: int) -> int:
    """How many conflicting links send on the same channel."""
    channel, rivals = world.links[link]["channel"], 0
    for edge in range(world.indptr[link], world.indptr[link + 1]):
        rivals += world.links[world.indices[edge]]["channel"] == channel
    return rivals
