"""How well the default controller holds a read rate on an emulated LLRP reader, through faults.

Each run lasts 20 s of real time and meets its fault after 4, 8 and 12 s. Run with
``python -m benchmarks.signals_faults``.
"""

import contextlib
import logging
import threading
import time

from airthrift.backscatter.closed_loop import hold
from airthrift.backscatter.control.energy import TYPICAL
from airthrift.backscatter.controllers import make_controller
from airthrift.backscatter.ledger import Summary
from airthrift.backscatter.link import Goal, PowerLimits
from airthrift.backscatter.readers.llrp import connect
from benchmarks.harness import print_table
from tests.backscatter.readers.llrp.bench import FAULTS, Bench

TARGET_READS_PER_S = 100.0
KINDS = ["none", *FAULTS, "split", "refused for 1 s", "down for 1 s"]


def inflict(bench: Bench, kind: str) -> None:
    if kind in FAULTS:
        bench.once_to_client(FAULTS[kind])
    elif kind == "split":
        bench.to_client = lambda data: [data[:3], data[3:11], data[11:]]
    elif kind != "none":
        until = time.monotonic() + 1.0
        bench.refuse(lambda radio: time.monotonic() < until)
        if kind.startswith("down"):
            bench.is_down = True
            time.sleep(1.0)
            bench.is_down = False


def run_through(
    faults: dict[float, str], duration_s: float, target: float = TARGET_READS_PER_S
) -> Summary:
    """Hold the target while each fault strikes at its time."""
    with (
        contextlib.closing(Bench()) as bench,
        connect(bench.url + "?timeout_s=1", PowerLimits()) as reader,
    ):
        controller = make_controller("airthrift", reader.capabilities, TYPICAL)
        timers = [threading.Timer(at_s, inflict, [bench, kind]) for at_s, kind in faults.items()]
        for timer in timers:
            timer.start()
        return hold(reader, controller, Goal(target), duration_s)


def _row(kind: str) -> list[object]:
    run = run_through(dict.fromkeys([4.0, 8.0, 12.0], kind), 20.0)
    return [kind, f"{run.disconnected_s:.1f}", f"{run.reads_per_s:.1f}", f"{run.max_power_dbm:g}"]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print_table(["fault", "out of touch, s", "reads/s", "highest power, dBm"], map(_row, KINDS))
