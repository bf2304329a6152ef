import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from airthrift.errors import InputError
from airthrift.learning.files import ModelFile
from airthrift.learning.training import Trainer, fit
from airthrift.learning.weights import count_weights, from_tensors, to_tensors

INPUTS = np.random.default_rng(0).normal(size=(32, 2)).astype(np.float32)
BATCH = INPUTS, INPUTS @ [2.0, -1.0] + 0.5


def line(inputs=2, seed=0):
    return eqx.nn.Linear(inputs, "scalar", key=jax.random.key(seed))


def squared_error(model, batch):
    return jnp.mean((jax.vmap(model)(batch[0]) - batch[1]) ** 2)


def test_fitting_finds_a_line_and_reports_progress():
    shares = []
    model, losses = fit(
        line(), squared_error, lambda _: BATCH, 300, 0.1, progress=lambda _, x: shares.append(x)
    )
    np.testing.assert_allclose(model.weight[0], [2, -1], atol=0.01)
    assert losses[-1] < 1e-3
    assert shares[-1] == 1


def test_a_batch_with_nan_leaves_the_model_alone():
    trainer = Trainer(line(), squared_error)
    assert np.isnan(trainer.step((INPUTS * np.nan, BATCH[1]), 0.1))
    assert eqx.tree_equal(trainer.model, line())


def test_weights_fill_a_skeleton_of_the_same_shape_only():
    file = ModelFile("file", to_tensors(line(seed=1), "net."), {})
    assert count_weights(line()) == 3
    assert eqx.tree_equal(from_tensors(eqx.filter_eval_shape(line), file, "net."), line(seed=1))
    with pytest.raises(InputError, match=r"lacks net\.weight"):
        from_tensors(line(3), file, "net.")
