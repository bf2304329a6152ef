"""``backscatter run``."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.backscatter.reading import reading
from airthrift.backscatter.closed_loop import drive
from airthrift.backscatter.control.energy import RF_ONLY, TYPICAL, ReaderProfile, load_profile
from airthrift.backscatter.controllers import make_controller, require_known
from airthrift.backscatter.formats.run_log import open_log
from airthrift.backscatter.ledger import Ledger, Summary
from airthrift.backscatter.link import (
    MAX_LATENCY_S,
    Controller,
    Goal,
    Observation,
    PowerLimits,
    Reader,
    Source,
)
from airthrift.backscatter.model import read_model
from airthrift.errors import InputError
from airthrift.progress import Progress, silent

MAX_DURATION_S = 366 * 86400.0
_REFRESH_S = 1.0
_FAR_OVER = 1.25


@dataclass(frozen=True)
class RunResult:
    """What a run delivered and cost. ``source`` says whether it was simulated."""

    summary: Summary
    source: Source
    log: Path | None
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        log = None if self.log is None else str(self.log)
        return asdict(self.summary) | {
            "source": self.source,
            "log": log,
            "notices": [*self.notices],
        }


def run(
    reader: str | Reader,
    target: float,
    duration_s: float = 60.0,
    *,
    controller: str | Controller = "airthrift",
    model: str | Path | None = None,
    limits: PowerLimits | None = None,
    reader_profile: str | Path | None = None,
    max_latency_s: float = MAX_LATENCY_S,
    every_tag: bool = True,
    target_changes: Mapping[float, float] | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    progress: Progress = silent,
) -> RunResult:
    """Hold ``target`` reads a second on a reader (a URL or your own ``Reader``), then close it.

    ``target_changes`` maps seconds from the start to new targets. ``output`` is the log, or a
    folder for ``log.jsonl``. An unreachable target is no error: see ``best_reads_per_s``.
    """
    if not 0.0 < duration_s <= MAX_DURATION_S:
        raise InputError(f"the duration must be above 0 s and at most a year, not {duration_s:g} s")
    goal_at = _schedule({0.0: target, **(target_changes or {})}, max_latency_s, every_tag)
    profile = None if reader_profile is None else load_profile(reader_profile)
    trained = None if model is None else read_model(model)
    if isinstance(controller, str):
        controller = require_known(controller)
    path = _log_path(output)
    with reading(reader, limits, seed) as opened, open_log(path) as log:
        able = opened.capabilities
        name = controller if isinstance(controller, str) else type(controller).__name__
        log.start({"reader": str(reader), "source": able.source, "controller": name, "seed": seed})
        if isinstance(controller, str):
            controller = make_controller(controller, able, profile or TYPICAL, trained, seed)
        ledger = Ledger(able, None if profile == RF_ONLY else profile)
        show = _display(ledger, duration_s, progress)
        try:
            for goal, seen in drive(opened, controller, goal_at, duration_s):
                ledger.add(goal, seen)
                log.interval(ledger.time_s, goal, seen)
                show(seen)
        finally:
            summary = ledger.summary()
            log.write({"summary": asdict(summary)})
    return RunResult(summary, able.source, path, _notices(summary, profile, name))


def _schedule(
    targets: Mapping[float, float], max_latency_s: float, every_tag: bool
) -> Callable[[float], Goal]:
    if not all(start_s >= 0 for start_s in targets):
        raise InputError("a target cannot change before the run starts")
    goals = [
        (start_s, Goal(targets[start_s], max_latency_s, every_tag)) for start_s in sorted(targets)
    ]
    return lambda now_s: next(goal for start_s, goal in reversed(goals) if start_s <= now_s)


def _log_path(output: str | Path | None) -> Path | None:
    if output is None:
        return None
    path = Path(output)
    is_folder = path.is_dir() or not (path.suffix or path.exists())
    return path / "log.jsonl" if is_folder else path


def _display(
    ledger: Ledger, duration_s: float, progress: Progress
) -> Callable[[Observation], None]:
    """Report the goodput, the power and the energy so far, about once a second."""
    shown_at = time.monotonic()

    def show(seen: Observation) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at < _REFRESH_S:
            return
        shown_at, so_far = time.monotonic(), ledger.summary()
        state = f"{seen.setting.power_dbm:5.2f} dBm" if seen.connected else "no connection"
        supply = (
            "" if so_far.supply_energy_j is None else f", {so_far.supply_energy_j:.1f} J supply"
        )
        progress(
            f"{so_far.duration_s:4.0f} s  {seen.total_reads / seen.elapsed_s:6.1f} reads/s "
            f"(mean {so_far.reads_per_s:.1f})  {state}  {so_far.rf_energy_j:.2f} J RF{supply}",
            so_far.duration_s / duration_s,
        )

    return show


def _notices(summary: Summary, profile: ReaderProfile | None, controller: str) -> tuple[str, ...]:
    notices = [profile.note] if profile and profile.note else []
    if summary.best_reads_per_s is not None:
        notices.append(
            "the target is unreachable: the best achievable is "
            f"{summary.best_reads_per_s:.1f} reads/s, at the permitted maximum power"
        )
    elif not summary.target_met:
        notices.append(f"the run delivered only {summary.goodput_ratio:.0%} of the target")
    elif summary.goodput_ratio > _FAR_OVER and controller == "airthrift":
        notices.append(
            "the target was exceeded, since every tag is called after each pause; "
            "a longer --max-latency-s, or a longer run, comes closer"
        )
    if summary.disconnected_s:
        notices.append(f"the reader was unreachable for {summary.disconnected_s:.1f} s")
    if summary.tags_lost:
        notices.append(f"{summary.tags_lost} of {summary.tags_seen} tags are no longer read")
    return tuple(notices)
