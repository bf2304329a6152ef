import equinox as eqx
import jax
import numpy as np
import pytest
from scipy.signal import correlate
from scipy.special import softmax
from scipy.stats import norm

from airthrift.backscatter.link import Channel
from airthrift.backscatter.model import shipped_model
from airthrift.backscatter.neural import losses
from airthrift.backscatter.neural.inference import Predictor, load_network
from airthrift.backscatter.neural.inputs import GOODPUT, INPUT_SIZE
from airthrift.backscatter.neural.network import Network, Output
from airthrift.backscatter.training.evaluation import error_rows, network_predictor, pooled
from airthrift.backscatter.training.shipped import simulated_samples
from airthrift.learning.weights import count_weights

NETWORK, SCALING = load_network(shipped_model())


class Line(Network):
    """Log amplitude is a line in the goodput; the encodings are equally likely."""

    slope: jax.Array
    offset: jax.Array

    def __call__(self, inputs):
        mean = jax.numpy.exp(self.offset + self.slope * inputs[GOODPUT])
        return Output(mean, 0.1 + 0 * mean, jax.numpy.log(np.full(4, 0.25)))


def line(slope):
    return Line(np.array(slope, np.float32), np.array(np.log(0.5), np.float32))


def test_the_convolution_is_scipys():
    layer = NETWORK.convolutions[1]
    image = np.random.default_rng(0).normal(size=(2, 4, 28)).astype(np.float32)
    kernel = np.reshape(layer.mix.weight[0], (2, 3, 2)).transpose(2, 0, 1)
    expected = correlate(image, kernel, mode="valid")[0] + float(layer.mix.bias[0])
    result = eqx.filter_jit(layer)(image)[0, :3]
    np.testing.assert_allclose(result, np.maximum(expected, 0.01 * expected), atol=1e-5)


def test_the_two_networks_are_of_about_one_size():
    monolithic, _ = load_network(shipped_model("monolithic"))
    assert count_weights(monolithic) == pytest.approx(count_weights(NETWORK), rel=0.08)


@pytest.mark.parametrize(("slope", "penalty"), [(0.3, 0.0), (-0.3, 0.3)])
def test_the_joint_loss_by_hand_with_a_penalty_only_for_a_violation(slope, penalty):
    inputs = np.zeros((1, INPUT_SIZE), np.float32)
    batch = losses.Batch(inputs, np.array([0.4]), np.array([2]), inputs, 1.0)
    expected = 0.25 + 0.1 * np.log(4) - 0.02 * norm.logpdf(0.4, 0.5, 0.1) + penalty
    assert eqx.filter_jit(losses.joint_loss)(line(slope), batch) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize(("errors", "direction"), [([0.5, 0.0], 1), ([0.0, 0.5], -1)])
def test_the_online_loss_moves_away_from_the_amplitude_that_missed(errors, direction):
    inputs = np.zeros((2, INPUT_SIZE), np.float32)
    window = losses.Window(inputs, np.array([0.4, 0.6]), np.array([0, 0]), np.array(errors))
    gradient = eqx.filter_jit(eqx.filter_grad(losses.online_loss))(line(0.0), window)
    assert np.sign(-gradient.offset) == direction


@pytest.mark.parametrize("with_response", [True, False])
def test_the_shipped_network_predicts_unseen_rooms(with_response):
    predict = network_predictor(shipped_model())

    def blind(sample):
        channel = Channel(
            sample.channel.rssi_dbm, sample.channel.noise_dbm, sample.channel.power_up_s
        )
        return predict(type(sample)("", "", channel, sample.reads_per_s))

    rows = error_rows("", predict if with_response else blind, simulated_samples(150, first_seed=0))
    assert pooled(rows)["amplitude_error"] < 0.05


def test_the_shipped_deviation_covers_about_two_thirds_of_the_errors():
    forward = Predictor(NETWORK, shipped_model().architecture)
    within = []
    for sample in simulated_samples(150, first_seed=0):
        mean, deviation, *_ = forward(SCALING.inputs(sample.channel, sample.reads_per_s))
        within.append(abs(sample.amplitude - mean) < deviation)
    assert 0.55 < np.mean(within) < 0.9


def test_weighting_is_a_softmax_over_the_scores_plus_the_residual():
    layer, raw = NETWORK.weighting, np.linspace(-1, 1, 5, dtype=np.float32)
    encoded, scores = (
        np.array(x.weight) @ raw + np.array(x.bias) for x in (layer.encode, layer.score)
    )
    expected = encoded * (1 + 8 * softmax(scores / np.sqrt(8)))
    np.testing.assert_allclose(eqx.filter_jit(layer)(raw), expected, rtol=1e-4, atol=1e-6)
