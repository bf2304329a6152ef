"""The default controller: power, rate and sleep together, for the least supply energy."""

from typing import Literal

from airthrift.backscatter.control.belief import Belief
from airthrift.backscatter.control.curves import GoodputModel
from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.control.guessing import Guess, first_guess
from airthrift.backscatter.control.pacing import Pacer
from airthrift.backscatter.control.planning import CYCLE_S, Menu
from airthrift.backscatter.control.rate_search import RateSearch
from airthrift.backscatter.control.roll import Roll
from airthrift.backscatter.control.scanning import Rescans, Search
from airthrift.backscatter.link import Capabilities, Controller, Goal, Observation, Setting
from airthrift.backscatter.physics.replies import exchange

_SURE, _LIKELY = 0.9, 0.5
_CALL_S = 0.25
_TRIAL_SAVING = 0.97
_TRIAL_READS_PER_TAG = 5.0
_TRIAL_DROP_DB = 3.0
_SHARP_GONE_S, _HARVESTING_GONE_S = 1.0, 10.0
_USABLE_AIR = 0.9
_CHEAP_SHARE = 0.1

_Purpose = Literal["cycle", "rival", "trial", "rescan", "call"]
"""Why an interval is sent: to deliver, to test another rate or a lower power, to find new tags,
or to hear from one that has gone quiet."""


class AirthriftController(Controller):
    """Plans each cycle on a belief about every tag, which every interval corrects.

    ``model`` only gives the belief a head start, and only for a link like those it was trained
    on. Otherwise the controller starts at the permitted maximum and works its way down.
    """

    def __init__(
        self, able: Capabilities, profile: ReaderProfile, model: GoodputModel | None = None
    ) -> None:
        self._able, self._profile, self._model = able, profile, model
        self._top = len(able.powers_dbm) - 1
        self._extra_w = profile.transmitting_w(able.powers_dbm) - profile.resting_w
        self._belief = Belief(able.powers_dbm, _USABLE_AIR / exchange(able.rates[0]).read_s)
        self._guess = Guess(0.5)
        self._pacer = Pacer()
        self._rates = RateSearch(able.rates)
        warm_up = able.measures_power_up and self._extra_w[0] < _CHEAP_SHARE * self._extra_w[-1]
        self._search: Search | None = Search(able, warm_up)
        self._rescans = Rescans(able, float(self._extra_w[-1]))
        self._roll = Roll()
        self._every_tag, self._sharp = True, False
        self._purpose: _Purpose = "cycle"

    def decide(self, goal: Goal) -> Setting:
        demand = self._pacer.demand(goal.reads_per_s)
        if self._search is not None:
            return self._search.setting(goal)
        if goal.every_tag != self._every_tag:
            self._every_tag = goal.every_tag
            self._replan()
        demand = self._menu.affordable(demand, goal.reads_per_s)
        step, watts = self._menu.cheapest(demand, self._sure_step, goal.max_latency_s)
        if goal.every_tag and self._roll.someone_is_missing(goal):
            return self._glance("call", self._top, min(self._look_s(self._top), _CALL_S))
        if self._rescan_is_due() and (goal.every_tag or step == self._top):
            return self._glance("rescan", self._top, self._rescans.carrier_s)
        if (trial := self._trial_step(step, watts, demand, goal)) is not None:
            return self._glance("trial", trial, min(self._look_s(trial), CYCLE_S))
        return self._cycle(step, demand, goal)

    def observe(self, observation: Observation) -> None:
        seen = observation
        if not seen.usable:
            if not seen.connected and seen.plausible:
                self._pacer.record(seen.elapsed_s, seen.total_reads)
            return
        self._pacer.record(seen.elapsed_s, seen.total_reads)
        step = self._able.step_at_most(seen.setting.power_dbm)
        if self._search is not None:
            self._finish_search(self._search, seen, step)
        elif self._purpose == "rival":
            expected = float(self._menu.reads_per_s[step]) * seen.carrier_s
            self._belief.rescale(self._rates.judge(seen, expected))
        else:
            self._learn(seen, step)
        if self._belief.epcs:
            self._belief.drift(seen.elapsed_s)
            self._replan()
        elif self._search is None:
            self._search = Search(self._able)

    def _cycle(self, step: int, demand: float, goal: Goal) -> Setting:
        rival = self._rates.rival
        self._purpose = "cycle" if rival is None else "rival"
        carrier_s, pause_s = self._menu.timing(step, demand, goal.max_latency_s)
        if pause_s < self._able.min_carrier_s:
            pause_s = 0.0
        rate = self._able.rates[self._rates.current if rival is None else rival]
        sleep = self._profile.sleep_pays(pause_s)
        return Setting(self._able.powers_dbm[step], rate, carrier_s, pause_s, sleep)

    def _glance(self, purpose: _Purpose, step: int, carrier_s: float) -> Setting:
        """A short look at another power. No pause follows, as some tags may have gone unread."""
        self._purpose = purpose
        able = self._able
        rate = able.rates[self._rates.current]
        carrier_s = max(carrier_s, able.min_carrier_s)
        # A slow tag may wake only late in a scan, so for those the reader may not end it early.
        probe = purpose == "rescan" and self._sharp
        return Setting(able.powers_dbm[step], rate, carrier_s, probe=probe)

    def _look_s(self, step: int) -> float:
        """How long it takes to hear every tag a few times."""
        return self._trial_reads / float(self._menu.reads_per_s[step])

    def _rescan_is_due(self) -> bool:
        rescans = self._rescans
        reads = rescans.carrier_s * float(self._menu.reads_per_s[-1])
        return rescans.due and (rescans.overdue or self._pacer.has_room_for(reads))

    def _trial_step(self, step: int, watts: float, demand: float, goal: Goal) -> int | None:
        """A lower power to try, if only doubt about a turn-on holds the power up."""
        powers_dbm, likely = self._able.powers_dbm, self._likely_step
        behind = self._pacer.owed > goal.reads_per_s * CYCLE_S / 2.0
        if behind or not self._pacer.has_room_for(self._trial_reads):
            return None
        if powers_dbm[step] - powers_dbm[likely] < 1.0:
            return None
        if self._sharp:
            return likely if self._extra_w[likely] < _TRIAL_SAVING * self._extra_w[step] else None
        if step > self._sure_step or self._purpose == "trial":
            return None
        hoped, hoped_watts = self._menu.cheapest(demand, likely, goal.max_latency_s)
        # Far below, a harvesting tag reads too seldom for a short trial to tell anything.
        nearby = self._able.step_at_most(powers_dbm[step] - _TRIAL_DROP_DB)
        return max(hoped, nearby) if hoped_watts < _TRIAL_SAVING * watts else None

    def _finish_search(self, search: Search, seen: Observation, step: int) -> None:
        probe = search.conclude(seen)
        if probe is None:
            return
        self._rates.current, self._rates.rival, self._search = search.rate_index, None, None
        self._guess = first_guess(probe, self._model)
        heard = self._add_newcomers(probe, step)
        self._rescans.done(found_more=heard > 1)

    def _learn(self, seen: Observation, step: int) -> None:
        self._belief.update(step, seen.carrier_s, seen.reads, hurry=self._purpose == "trial")
        self._forget_the_departed(seen, step)
        newcomers = self._add_newcomers(seen, step)
        if self._purpose == "rescan" or (step == self._top and seen.carrier_s >= CYCLE_S):
            self._rescans.done(found_more=self._purpose == "rescan" and newcomers > 0)
        else:
            self._rescans.wait(seen.elapsed_s, float(self._extra_w[step]) * seen.carrier_s)
        if self._purpose == "cycle":
            self._rates.watch(seen, struggling=step == self._top and not seen.setting.pause_s)

    def _add_newcomers(self, seen: Observation, step: int) -> int:
        known = set(self._belief.epcs)
        newcomers = [epc for epc, count in seen.reads.items() if count and epc not in known]
        for epc in newcomers:
            counted = seen.reads[epc] / seen.carrier_s
            self._belief.add(epc, step, counted, len(seen.reads), self._guess)
        # Later tags are probably of the same make, but stand elsewhere.
        self._guess = self._guess._replace(harvesting_dbm=None, sharp_dbm=None)
        return len(newcomers)

    def _forget_the_departed(self, seen: Observation, step: int) -> None:
        """Drop a tag only after it has stayed silent at the permitted maximum."""
        self._roll.call(self._belief.epcs, seen, at_maximum=step == self._top)
        for epc in self._roll.strike_off(_SHARP_GONE_S if self._sharp else _HARVESTING_GONE_S):
            self._belief.forget(epc)

    def _replan(self) -> None:
        """Do here, after learning, all the work that does not depend on the demand."""
        belief, every_tag = self._belief, self._every_tag
        self._menu = Menu.of(
            belief.reads_per_s(), self._extra_w, self._able.min_carrier_s, every_tag
        )
        self._trial_reads = _TRIAL_READS_PER_TAG * (len(belief.epcs) + 1)
        self._sharp = belief.mostly_sharp
        binding = max if every_tag else min
        self._sure_step = int(binding(belief.steps_needed(_SURE)))
        self._likely_step = int(binding(belief.steps_needed(_LIKELY)))
