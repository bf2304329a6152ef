"""First-in, first-out queues over one pool of packets, and the accounts of packets that leave."""

from airthrift.compiled import part
from airthrift.mesh.simulation.world import NONE, World


@part
def originate(world: World, link: int) -> None:
    """Make a new packet at the sender of ``link``."""
    run, origin = world.run[0], world.links[link]["tx"]
    number = run["free"]
    packet = world.packets[number]
    run["free"] = packet["behind"]
    packet["born"], packet["origin"] = run["slot"], origin
    world.nodes[origin]["offered"] += 1
    run["backlog"] += 1
    _enqueue(world, link, number, run["slot"])


@part
def forward(world: World, link: int) -> None:
    """Take the first packet across ``link``."""
    number, following = _dequeue(world, link), world.links[link]["next_hop"]
    if following == NONE:
        _retire(world, number, True)
    else:
        _enqueue(world, following, number, world.run[0]["slot"] + 1)


@part
def fail(world: World, link: int) -> bool:
    """Count a failure against the first packet, and return whether that drops it."""
    packet = world.packets[world.links[link]["first"]]
    packet["failures"] += 1
    is_dropped: bool = packet["failures"] > world.run[0]["retries"]
    if is_dropped:
        world.run[0]["exhausted"] += 1
        _retire(world, _dequeue(world, link), False)
    return is_dropped


@part
def expire(world: World, link: int, too_old: int) -> None:
    """Drop the packets that have been ready for ``link`` since the slot ``too_old`` or before."""
    run, hop = world.run[0], world.links[link]
    while hop["first"] != NONE and world.packets[hop["first"]]["ready_in"] <= too_old:
        run["expired"] += 1
        _retire(world, _dequeue(world, link), False)


@part
def _enqueue(world: World, link: int, number: int, ready_in: int) -> None:
    hop, packet = world.links[link], world.packets[number]
    if world.nodes[hop["tx"]]["held"] >= world.nodes[hop["tx"]]["buffer"]:
        world.run[0]["overflowed"] += 1
        _retire(world, number, False)
    else:
        packet["behind"], packet["failures"], packet["ready_in"] = NONE, 0, ready_in
        if hop["first"] == NONE:
            hop["first"] = number
        else:
            world.packets[hop["last"]]["behind"] = number
        hop["last"] = number
        world.nodes[hop["tx"]]["held"] += 1
        world.turn.queue[link] += 1


@part
def _dequeue(world: World, link: int) -> int:
    hop = world.links[link]
    number: int = hop["first"]
    hop["first"] = world.packets[number]["behind"]
    world.nodes[hop["tx"]]["held"] -= 1
    world.turn.queue[link] -= 1
    return number


@part
def _retire(world: World, number: int, is_delivered: bool) -> None:
    run, packet = world.run[0], world.packets[number]
    origin, age = world.nodes[packet["origin"]], run["slot"] + 1 - packet["born"]
    origin["delivered"] += is_delivered
    origin["on_time"] += is_delivered and age <= run["deadline"]
    origin["dropped"] += not is_delivered
    origin["delay"] += age
    world.delays[age] += 1
    run["backlog"] -= 1
    packet["behind"], packet["born"], run["free"] = run["free"], NONE, number
