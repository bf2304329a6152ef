"""An Equinox module's weights as named arrays, and back."""

from typing import Any, TypeVar

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np

from airthrift.errors import InputError
from airthrift.learning.files import ModelFile, Tensors

Model = TypeVar("Model")


def to_tensors(model: object, prefix: str = "") -> Tensors:
    """Each array of ``model``, named by ``prefix`` and its path in the module."""
    leaves = jax.tree.leaves_with_path(eqx.filter(model, eqx.is_array))
    return {_name(prefix, path): np.asarray(leaf) for path, leaf in leaves}


def from_tensors(skeleton: Model, file: ModelFile, prefix: str = "") -> Model:
    """``skeleton`` with the file's weights. It may come from ``equinox.filter_eval_shape``."""

    def fill(path: tuple[Any, ...], leaf: object) -> object:
        if not isinstance(leaf, jax.Array | np.ndarray | jax.ShapeDtypeStruct):
            return leaf
        name = _name(prefix, path)
        tensor = file.tensors.get(name)
        if tensor is None or tensor.shape != leaf.shape:
            raise InputError(f"{file.source}: the model lacks {name} of shape {leaf.shape}")
        return jnp.asarray(tensor.astype(leaf.dtype))

    filled: Model = jax.tree.map_with_path(fill, skeleton)
    return filled


def count_weights(model: object) -> int:
    """How many numbers ``model`` holds."""
    return sum(leaf.size for leaf in jax.tree.leaves(eqx.filter(model, eqx.is_array)))


def _name(prefix: str, path: tuple[Any, ...]) -> str:
    return prefix + jax.tree_util.keystr(path, simple=True, separator=".")
