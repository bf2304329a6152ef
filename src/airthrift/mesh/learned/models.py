"""Model files, and the trained models that ship with airthrift."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal, cast

import equinox as eqx
import jax

from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.learning.files import ModelFile, Tensors, load_model, save_model
from airthrift.learning.weights import from_tensors, to_tensors
from airthrift.mesh.learned.cnn import Cnn
from airthrift.mesh.learned.conflict_net import ConflictNet, ConflictShape
from airthrift.mesh.learned.hetgnn import HetGNN, HetShape
from airthrift.mesh.learned.slot_rule import TERMS

Objective = Literal["delay", "paper", "independent-set"]
Net = HetGNN | Cnn | ConflictNet

_FORMAT, _VERSION = "airthrift-mesh-model", 1
_SHIPPED = Path(__file__).parent / "weights"
_LARGEST_DIMENSION = 512


@dataclass(frozen=True)
class Design:
    """What a model is for and how it is built."""

    objective: Objective
    shape: HetShape | ConflictShape

    def build(self, seed: int = 0) -> Net:
        """A network with its first weights."""
        key = jax.random.key(seed)
        if isinstance(self.shape, ConflictShape):
            return ConflictNet(self.shape, key)
        return Cnn(self.shape, key) if self.shape.convolutional else HetGNN(self.shape, key)


@dataclass(frozen=True, eq=False)
class Model:
    """A trained network."""

    design: Design
    net: Net
    training: Mapping[str, object]
    """The settings that it was trained with."""

    def save(self, path: str | Path, extra: Tensors | None = None) -> Path:
        """Write a safetensors file, with any ``extra`` arrays beside the weights."""
        tensors = {**to_tensors(self.net), **(extra or {})}
        metadata = {**asdict(self.design), "training": self.training}
        return save_model(path, _FORMAT, _VERSION, tensors, metadata)


def read_model_file(path: str | Path) -> ModelFile:
    """The arrays and metadata of a model or a checkpoint."""
    return load_model(path, _FORMAT, _VERSION)


def read_model(path: str | Path) -> Model:
    """Read a file that ``airthrift mesh train`` wrote."""
    file = read_model_file(path)
    objective = validate(_Header, file.metadata, path).objective
    shape: HetShape | ConflictShape
    if objective == "independent-set":
        shape = validate(ConflictShape, file.metadata.get("shape"), path)
    else:
        shape = validate(HetShape, file.metadata.get("shape"), path)
    sizes = [size for size in asdict(shape).values() if not isinstance(size, bool)]
    if not 1 <= min(sizes) <= max(sizes) <= _LARGEST_DIMENSION:
        raise InputError(f"{path}: each size of a model is from 1 to {_LARGEST_DIMENSION}")
    if objective == "delay" and isinstance(shape, HetShape) and shape.outputs != TERMS:
        raise InputError(f"{path}: a model for delay must give {TERMS} numbers a link")
    design = Design(objective, shape)
    net = from_tensors(eqx.filter_eval_shape(design.build), file)
    return Model(design, net, file.metadata["training"])


@cache
def shipped_model(name: str) -> Model:
    """``hetgnn``, ``hetgnn-paper``, ``gnn`` or ``gnn-3``."""
    return read_model(_SHIPPED / f"{name}.safetensors")


def shipped_conflict_net(name: Literal["gnn", "gnn-3"]) -> ConflictNet:
    """A shipped network for bare conflict graphs."""
    return cast(ConflictNet, shipped_model(name).net)


@dataclass(frozen=True)
class _Header:
    objective: Objective
    training: dict[str, object]
