"""Advice for a number of upgrades, or for a reporting interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from airthrift.checks import require_within
from airthrift.errors import InputError
from airthrift.mesh.network import Network
from airthrift.mesh.placement.search import Search
from airthrift.mesh.slotframe import Plan, PlanOptions
from airthrift.mesh.slotframe.hopping import frame_length
from airthrift.mesh.slotframe.plan import FIRST_DATA_SLOT
from airthrift.progress import Progress, silent

MAX_COUNT = 500
_EVERY_STEP_UP_TO = 12
_QUICK_EFFORT, _FULL_EFFORT = 0.03, 1.0


@dataclass(frozen=True)
class Step:
    """The best choice found for one number of second radios, and its plan's figures."""

    nodes: tuple[str, ...]
    data_slots: int
    frame_s: float
    """The shortest reporting interval that the network then carries."""
    transmissions: int
    """Packets a frame that cross a low-speed link, retries aside."""


@dataclass(frozen=True)
class Advice:
    """Each step is chosen afresh, so it need not contain the one before it."""

    steps: tuple[Step, ...]
    """By number of upgrades, from none."""
    chosen: Step
    interval_s: float | None
    network: Network
    """With the chosen upgrades."""
    plan: Plan

    @property
    def before(self) -> Step:
        """The network as it is."""
        return self.steps[0]

    @property
    def needed(self) -> Step | None:
        """The fewest upgrades found that carry ``interval_s``, if any do."""
        return next((step for step in self.steps if step.frame_s <= (self.interval_s or 0)), None)

    @property
    def carries_interval(self) -> bool:
        """Whether the chosen upgrades meet the interval, if there is one."""
        return self.interval_s is None or self.chosen.frame_s <= self.interval_s


def advise(
    network: Network,
    count: int | None = None,
    options: PlanOptions | None = None,
    *,
    progress: Progress = silent,
) -> Advice:
    """Choose ``count`` nodes to upgrade or, without it, as few as ``options.interval_s`` needs."""
    options = options or PlanOptions()
    interval_s, options = options.interval_s, replace(options, interval_s=None)
    if count is None and interval_s is None:
        raise InputError("say how many nodes to upgrade with --count, or give --interval-s")
    require_within("the count", count, 0, MAX_COUNT)
    progress("measuring ways", 0.0)
    ladder = _Ladder(Search(network, options, MAX_COUNT if interval_s else count or 0), progress)
    if (count or 0) > ladder.candidates:
        raise InputError(
            f"{network.name}: only {ladder.candidates} nodes send on a low-speed radio, "
            f"so {count} cannot be upgraded"
        )
    if count is not None:
        ladder.climb_to(count)
    if interval_s is not None:
        needed = ladder.fewest_for(interval_s)
        count = needed if count is None else count
    draft = ladder.search.draft(ladder.ratings[count or 0].choice)
    progress("verifying", 0.0)
    return Advice(
        tuple(map(ladder.step, sorted(ladder.ratings))),
        ladder.step(count or 0),
        interval_s,
        draft.problem.network,
        draft.to_plan(options, ladder.search.drafter.hopping),
    )


class _Ladder:
    """The best rating found for each number of upgrades that has been tried."""

    def __init__(self, search: Search, progress: Progress) -> None:
        self.search, self._progress = search, progress
        self.candidates = len(search.estimate.candidates)
        self.ratings = {0: search.rated(())}

    def step(self, count: int) -> Step:
        rating, drafter = self.ratings[count], self.search.drafter
        length = frame_length(FIRST_DATA_SLOT + rating.data_slots, drafter.hopping)
        return Step(
            drafter.network.names(self.search.estimate.nodes(rating.choice)),
            rating.data_slots,
            round(length * drafter.options.slot_ms / 1000, 9),
            rating.transmissions,
        )

    def climb_to(self, count: int) -> None:
        """Try the counts on the way quickly, and ``count`` itself thoroughly."""
        for rung in _rungs(count):
            self._try(rung, _FULL_EFFORT if rung == count else _QUICK_EFFORT, rung / count)

    def fewest_for(self, interval_s: float) -> int:
        """The least count found to carry the interval; failing that, the highest tried."""

        def carrying() -> list[int]:
            return [n for n in sorted(self.ratings) if self.step(n).frame_s <= interval_s]

        for rung in _rungs(min(MAX_COUNT, self.candidates)):
            if not carrying() and rung > max(self.ratings):
                self._try(rung, _QUICK_EFFORT, interval_s / self.step(max(self.ratings)).frame_s)
        if not carrying():
            return max(self.ratings)
        while (enough := carrying()[0]) and enough - 1 not in self.ratings:
            too_few = max(count for count in self.ratings if count < enough)
            self._try((too_few + enough) // 2, _QUICK_EFFORT, 0.9)
        # A radio is dear, so one fewer gets a thorough search before it is ruled out.
        while enough > 1 and enough == carrying()[0]:
            enough -= 1
            self._try(enough, _FULL_EFFORT / 2, 0.95)
        return carrying()[0]

    def _try(self, count: int, effort: float, done: float) -> None:
        self._progress("trying upgrades", done)
        fewer = self.ratings[max(each for each in self.ratings if each < count)]
        found = self.search.best(count, fewer, effort)
        self.ratings[count] = min(found, self.ratings.get(count, found))


def _rungs(count: int) -> Iterator[int]:
    """Each small count, then counts that grow by half, and last ``count``."""
    rung = 1
    while rung < count:
        yield rung
        rung += 1 if rung < _EVERY_STEP_UP_TO else rung // 2
    if count:
        yield count
