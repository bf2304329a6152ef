import numpy as np
import pytest

from airthrift.backscatter.neural.optimiser import most_efficient_goodput


def line(goodput):
    """G = 50 sqrt(P) - 10, whose best G / P is at G = 10."""
    return min((goodput + 10) / 50, 1)


def test_a_low_objective_is_raised_to_the_turning_point():
    assert most_efficient_goodput(line, 2) == pytest.approx(10)


def test_an_objective_past_the_turning_point_stays():
    assert most_efficient_goodput(line, 15) == 15


def test_it_finds_the_best_point_of_the_papers_equation_1():
    amplitudes = np.linspace(0.2, 1, 2000)
    goodputs = 8 * (amplitudes - 0.2) * np.log1p(400 * amplitudes**2)

    def needed(goodput):
        return np.interp(goodput, goodputs, amplitudes)

    found = most_efficient_goodput(needed, 1)
    assert found / needed(found) ** 2 > 0.99 * (goodputs / amplitudes**2).max()


@pytest.mark.parametrize("network", [lambda _: 0.5, lambda g: 1 / (1 + g), lambda g: 0.5 + g / 1e4])
def test_it_ends_soon_whatever_the_network_says(network):
    asked = []
    found = most_efficient_goodput(lambda goodput: asked.append(goodput) or network(goodput), 2)
    assert found >= 2
    assert len(asked) <= 7
