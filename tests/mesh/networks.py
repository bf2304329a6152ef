"""Small networks for tests, and oracles that work from the definitions in plain Python."""

from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st

from airthrift import mesh


def network_of(edges, sinks="s", **node_facts):
    """``"a-s b-a:0.5 m=s"``: ``-`` is a low-speed link both ways, ``=`` a high-speed one."""
    parsed = [(edge[0], edge[2], float(edge[4:] or 1), edge[1] == "=") for edge in edges.split()]
    ids = sorted({end for edge in parsed for end in edge[:2]} | set(sinks))
    src, dst, pdr, high = zip(*parsed, strict=True)
    capacity = node_facts.pop("capacity", np.inf)
    links = mesh.Links.of([*map(ids.index, src)], [*map(ids.index, dst)], pdr, high, capacity)
    is_sink = [node in sinks for node in ids]
    return mesh.Network.of(ids, links.both_ways(), is_sink=is_sink, **node_facts)


@st.composite
def networks(draw, most_nodes=12, most_traffic=3, pdrs=(1.0, 1.0, 0.9, 0.6, 0.3, 0.05)):
    """Node 0 is a sink that node 1 reaches; everything else is arbitrary."""
    count = draw(st.integers(2, most_nodes))
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    density = draw(st.sampled_from([0.2, 0.4, 0.8]))
    pairs = [pair for pair in combinations(range(count), 2) if random.random() < density]
    src, dst = np.array([(0, 1), *(pair for pair in pairs if pair != (0, 1))]).T
    pdr = np.append(1.0, random.choice(pdrs, len(src) - 1))
    links = mesh.Links.of(src, dst, pdr, random.random(len(src)) < 0.1, random.integers(1, 3))
    is_sink = np.append([True, False], random.random(count - 2) < 0.15)
    return mesh.Network.of(
        [f"n{node}" for node in range(count)],
        links.both_ways(),
        is_sink=is_sink,
        is_relay=random.random(count) < 0.9,
        traffic=np.append([1, 1], random.integers(0, most_traffic + 1, count - 2)),
    )


def heard_pairs(network):
    links = network.links
    low = ~links.high & (links.pdr > 0)
    pairs = set(zip(network.names(links.src[low]), network.names(links.dst[low]), strict=True))
    return pairs | {(b, a) for a, b in pairs}


def conflict(first, second, heard, rule):
    """Whether two low-speed links, each (tx, rx), cannot share a slot and a channel."""
    if set(first) & set(second):
        return True
    if rule == "acknowledged":
        return any(pair in heard for pair in product(first, second))
    return (first[1], second[0]) in heard or (second[1], first[0]) in heard


def collisions(network, cells, rule):
    heard, slots = heard_pairs(network), defaultdict(list)
    for cell in cells:
        if cell["radio"] == "low":
            slots[cell["slot"]].append(((cell["tx"], cell["rx"]), cell["channel"]))
    return [
        (a, b)
        for links in slots.values()
        for (a, on_a), (b, on_b) in combinations(links, 2)
        if set(a) & set(b) or (on_a == on_b and conflict(a, b, heard, rule))
    ]


def undelivered(network, document):
    """Packets that are not at a sink after one loss-free frame over a tree of routes."""
    idle = {*document["sinks"], *document["unreachable"]}
    held = Counter({n: int(np.ceil(t)) for n, t in zip(network.ids, network.traffic, strict=True)})
    for slot in range(document["length"]):
        arriving = Counter()
        for cell in document["cells"]:
            if cell["slot"] == slot and held[cell["tx"]]:
                held[cell["tx"]] -= 1
                arriving[cell["rx"]] += 1
        held.update(arriving)
    return sum(count for node, count in held.items() if node not in idle)


def fewest_slots(network, plan):
    """The shortest loss-free frame on the plan's routes, by breadth-first search over queues."""
    hops, heard = plan.hops, heard_pairs(network)
    ends = list(zip(plan.names(hops.tx), plan.names(hops.rx), strict=True))
    capacity = int(network.links.capacity.max())

    def fits(sent):
        low = [ends[hop] for hop, count in enumerate(sent) if count and not hops.high[hop]]
        return len({node for link in low for node in link}) == 2 * len(low) and any(
            all(
                colour[a] != colour[b] or not conflict(low[a], low[b], heard, plan.interference)
                for a, b in combinations(range(len(low)), 2)
            )
            for colour in product(range(plan.channels), repeat=len(low))
        )

    choices = [range(1 + (capacity if high else 1)) for high in hops.high]
    moves = [sent for sent in product(*choices) if fits(sent)]
    states, slots = {tuple(hops.own.tolist())}, 0
    while all(any(state) for state in states):
        following = set()
        for state, sent in product(states, moves):
            queues = [held - count for held, count in zip(state, sent, strict=True)]
            if min(queues) >= 0:
                for hop, count in enumerate(sent):
                    if hops.next_hop[hop] >= 0:
                        queues[hops.next_hop[hop]] += count
                following.add(tuple(queues))
        states, slots = following, slots + 1
    return slots
