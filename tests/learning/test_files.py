import subprocess
import sys

import numpy as np
import pytest

from airthrift.errors import InputError
from airthrift.learning.files import load_model, save_model

TENSORS = {"weight": np.arange(6.0).reshape(2, 3).T, "scale": np.array(2.0, np.float32)}


@pytest.fixture
def path(tmp_path):
    return save_model(tmp_path / "model", "toy", 2, TENSORS, {"width": 3})


def test_a_model_comes_back_as_saved(path):
    file = load_model(path, "toy", 2)
    assert file.metadata == {"width": 3}
    for name, tensor in TENSORS.items():
        np.testing.assert_array_equal(file.tensors[name], tensor, strict=True)


def test_every_flipped_bit_or_cut_is_refused(path):
    content = path.read_bytes()
    for place in range(len(content)):
        path.write_bytes(content[:place])
        with pytest.raises(InputError):
            load_model(path, "toy", 2)
        path.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        with pytest.raises(InputError):
            load_model(path, "toy", 2)


@pytest.mark.parametrize(("name", "newest", "cause"), [("other", 2, "not an"), ("toy", 1, "newer")])
def test_another_format_or_a_newer_version_is_refused(path, name, newest, cause):
    with pytest.raises(InputError, match=cause):
        load_model(path, name, newest)


def test_weights_that_are_not_finite_are_refused(tmp_path):
    path = save_model(tmp_path / "model", "toy", 1, {"weight": np.array([np.nan])}, {})
    with pytest.raises(InputError, match="weight is not finite"):
        load_model(path, "toy", 1)


def test_reading_a_model_does_not_load_jax():
    code = "import sys, airthrift.learning.files; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
