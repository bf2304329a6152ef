"""The shipped weights. ``python -m airthrift.backscatter.training.shipped`` rebuilds them."""

from dataclasses import replace
from functools import cache

import numpy as np

from airthrift.backscatter.control.rate_adaptation import SignatureMap
from airthrift.backscatter.formats.samples import Sample
from airthrift.backscatter.link import Setting
from airthrift.backscatter.model import SHIPPED, SIGNATURES_FORMAT, VERSION, Architecture
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import POWERS_DBM, RATES, SimulatedReader
from airthrift.backscatter.training.fitting import Recipe, train_model
from airthrift.backscatter.training.selection import informative
from airthrift.backscatter.training.sweep import best_rate, sweep
from airthrift.learning.files import save_model

TRAINING_SEED = 2**32
"""The first training room. Commands take only smaller seeds, so they never test on one."""

PAPER_SAMPLES = 2114
_PLACES = ("office", "hallway", "outdoor")
_LEVELS, _DWELL_S = 20, 20.0


@cache
def simulated_samples(count: int = PAPER_SAMPLES, first_seed: int = TRAINING_SEED) -> list[Sample]:
    """Sweeps of one new room after another, as many samples as the paper trains on."""
    samples: list[Sample] = []
    room = 0
    while len(samples) < count:
        reader = _reader(room, first_seed)
        samples += informative(list(sweep(reader, str(room), _LEVELS, _DWELL_S)))
        room += 1
    return samples[:count]


def signature_map(rooms: int = 90) -> SignatureMap:
    """BLINK's training: the signature at the fastest rate, and the rate that proved best.

    Most rooms get extra noise, since in the built-in ones the fastest rate nearly always wins.
    """
    signatures, encodings = [], []
    for room in range(rooms):
        reader = _reader(room, TRAINING_SEED, extra_noise_db=3.0 * (room % 10))
        for power_dbm in POWERS_DBM[::-8]:
            seen = reader.read(Setting(power_dbm, RATES[0], _DWELL_S))
            if not np.isnan(seen.channel.loss):
                signatures.append(SignatureMap.signature(seen.channel))
                encodings.append(best_rate(reader, power_dbm, _DWELL_S).setting.rate.encoding)
    return SignatureMap(np.array(signatures), np.array(encodings, dtype=np.float64))


def _reader(room: int, first_seed: int, extra_noise_db: float = 0.0) -> SimulatedReader:
    place = SCENARIOS[_PLACES[room % len(_PLACES)]]
    return SimulatedReader(
        replace(place, noise_dbm=place.noise_dbm + extra_noise_db), first_seed + room
    )


def main() -> None:
    for name, modular in ("rascatter", True), ("monolithic", False):
        recipe = Recipe(Architecture(modular=modular))
        model = train_model(simulated_samples(), POWERS_DBM[-1], recipe)
        model.save(SHIPPED / f"{name}.safetensors")
    save_model(SHIPPED / "blink.safetensors", SIGNATURES_FORMAT, VERSION, vars(signature_map()), {})


if __name__ == "__main__":
    main()
