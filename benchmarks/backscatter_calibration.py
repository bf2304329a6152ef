"""The simulator beside the field measurements that it is calibrated to.

`--fit` first refits the WISP's three free constants and prints them for physics/tags.py.
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import minimize

from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import by_position
from airthrift.backscatter.link import Setting
from airthrift.backscatter.physics import tags
from airthrift.backscatter.physics.scenario import SCENARIOS, Scenario
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader
from benchmarks.harness import FIELD_DATA, print_table

DATA = FIELD_DATA / "backscatter"
AMPLITUDES = (0.35, 0.5, 0.7, 0.99)
R420_POWERS_DBM = 10 + np.arange(91) / 4


def facing(scenario, distance_m, **changes):
    """A tag that faces the antenna in free space."""
    return replace(scenario, distance_m=distance_m, tilt_deg=0, reflectors=0, **changes)


def wisp(distance_m, amplitudes):
    """The power-up delay at full power, and the goodput at each amplitude."""
    powers_dbm = 30 + 20 * np.log10(amplitudes)
    steps = np.unique([*powers_dbm, 30])
    reader = SimulatedReader(facing(Scenario(), distance_m), powers_dbm=steps)
    delay_s = reader.read(Setting(30, RATES[0], 20, probe=True)).channel.power_up_s
    reads = [reader.read(Setting(dbm, RATES[0], 60)).total_reads for dbm in powers_dbm]
    return delay_s, np.array(reads) / 60


def measured_wisp():
    """For each position: metres, median delay, and the median goodput near each amplitude."""
    groups = by_position(read_samples(DATA / "rascatter-measurements.tar.gz").samples)
    for position in sorted(groups, key=float):
        amplitudes, goodputs, delays_s = np.transpose(
            [
                (each.amplitude, each.reads_per_s, each.channel.power_up_s)
                for each in groups[position]
            ]
        )
        nearest = [amplitudes[np.abs(amplitudes - wanted).argmin()] for wanted in AMPLITUDES]
        medians = [np.median(goodputs[amplitudes == amplitude]) for amplitude in nearest]
        yield float(position) / 100, np.median(delays_s), np.array(nearest), np.array(medians)


def fit_wisp(measured):
    names = ("turn_on_dbm", "source_ohm", "active_a")
    start = np.array([getattr(tags.WISP, name) for name in names])

    def squared_log_error(scales):
        tags.KINDS["wisp"] = tags.WISP._replace(**dict(zip(names, start * scales, strict=True)))
        total = 0.0
        for distance_m, delay_s, amplitudes, goodputs in measured:
            simulated_s, simulated = wisp(distance_m, amplitudes)
            total += np.log(simulated_s / delay_s) ** 2
            total += (np.log((simulated + 0.1) / goodputs) ** 2).mean()
        return total

    simplex = np.vstack([np.ones(3), 1 + 0.2 * np.eye(3)])
    best = minimize(
        squared_log_error,
        np.ones(3),
        method="Nelder-Mead",
        options={"initial_simplex": simplex, "maxfev": 150},
    )
    squared_log_error(best.x)
    print_table(names, [[f"{value:.3g}" for value in start * best.x]])


def wisp_rows(measured):
    for distance_m, delay_s, amplitudes, goodputs in measured:
        simulated_s, simulated = wisp(distance_m, amplitudes)
        pairs = (f"{real:.1f} / {ours:.1f}" for real, ours in zip(goodputs, simulated, strict=True))
        yield f"{distance_m:g}", f"{delay_s:.3f} / {simulated_s:.3f}", *pairs


def passive(distance_m, **changes):
    """The lowest power with a read, and the RSSI at 30 dBm."""
    scenario = facing(SCENARIOS["shelf"], distance_m, **changes)
    reader = SimulatedReader(scenario, powers_dbm=R420_POWERS_DBM)
    heard = (dbm for dbm in R420_POWERS_DBM if reader.read(Setting(dbm, RATES[0], 0.1)).reads)
    rssis_dbm = (reader.read(Setting(30, RATES[0], 0.1)).channel.rssi_dbm for _ in range(30))
    return next(heard), np.mean(list(rssis_dbm))


def passive_rows():
    alien, monza = (
        np.loadtxt(DATA / f"r420_power_sweep_{chip}.txt").reshape(7, 5, -1)
        for chip in ("9640", "R6P")
    )
    for block, distance_m in enumerate(range(2, 9)):
        turn_ons = [
            np.median(R420_POWERS_DBM[np.isfinite(chip[block]).argmax(axis=1)])
            for chip in (alien, monza)
        ]
        turn_on_dbm, rssi_dbm = passive(distance_m)
        yield (
            distance_m,
            f"{turn_ons[0]:g} / {turn_on_dbm:g}",
            f"{np.nanmedian(alien[block, :, 80]):.1f} / {rssi_dbm:.1f}",
            f"{turn_ons[1]:g} / {passive(distance_m, turn_on_dbm=-18.0)[0]:g}",
        )


def sharpness_rows():
    """The share of the best read count at three steps across the turn-on."""
    sweep = pl.read_csv(DATA / "usrp_gain_sweep.csv").filter(pl.col("freq_1") == 910)
    reads = sweep.filter(pl.col("power_1").is_between(7, 9)).select(pl.sum_horizontal("^run._s.*$"))
    yield "measured, by gain step", *(f"{count / 600:.0%}" for count in reads.to_series())
    reader = SimulatedReader(facing(SCENARIOS["shelf"], 4.0))
    turn_on_dbm, _ = passive(4.0)
    counts = [reader.read(Setting(turn_on_dbm + db, RATES[0], 2)).total_reads for db in (-1, 0, 1)]
    yield "simulated, by dB", *(f"{count / max(counts):.0%}" for count in counts)


if __name__ == "__main__":
    measured = list(measured_wisp())
    if "--fit" in sys.argv:
        fit_wisp(measured)
    print("\nEach cell is measured / simulated.")
    goodputs = (f"reads/s near amplitude {amplitude:g}" for amplitude in AMPLITUDES)
    print_table(["distance (m)", "power-up delay (s)", *goodputs], wisp_rows(measured))
    titles = ["9640 turn-on (dBm)", "9640 RSSI at 30 dBm", "R6P turn-on, `turn_on_dbm = -18`"]
    print_table(["distance (m)", *titles], passive_rows())
    print_table(
        ["reads of a passive tag", "one below turn-on", "at it", "one above"], sharpness_rows()
    )
