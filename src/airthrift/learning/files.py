"""Model files: safetensors, with versioned JSON metadata and a checksum. No JAX, no pickle."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from airthrift.errors import InputError
from airthrift.files.atomic import write_file
from airthrift.files.documents import parse_json, require_format
from airthrift.files.text import read_bytes

Tensors = Mapping[str, NDArray[Any]]

MAX_MODEL_BYTES = 64 * 2**20
_KEY = "airthrift"
_LENGTH_BYTES = 8


@dataclass(frozen=True)
class ModelFile:
    """Named arrays and the metadata that says how to use them."""

    source: str
    tensors: Tensors
    metadata: dict[str, Any]


def save_model(
    path: str | Path, name: str, version: int, tensors: Tensors, metadata: Mapping[str, object]
) -> Path:
    """Write a model of the format ``name``. Equal models give equal bytes."""
    arrays = {key: np.array(value, order="C") for key, value in tensors.items()}
    document = {"format": name, "version": version, "metadata": metadata}
    document["sha256"] = _checksum(arrays, metadata)
    header = {_KEY: json.dumps(document, allow_nan=False)}
    return write_file(path, safetensors.numpy.save(arrays, header))


def load_model(path: str | Path, name: str, newest: int) -> ModelFile:
    """Read a model of the format ``name``. Any damage is an ``InputError``."""
    content = read_bytes(path, MAX_MODEL_BYTES)
    try:
        tensors = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a model file, or a damaged one ({error})") from None
    # The library gives metadata only for a path; these bytes have passed its checks already.
    header_end = _LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "little")
    header = json.loads(content[_LENGTH_BYTES:header_end])
    document = parse_json((header.get("__metadata__") or {}).get(_KEY, "{}"), path)
    require_format(document, name, newest, path)
    metadata = document.get("metadata")
    if not isinstance(metadata, dict) or document.get("sha256") != _checksum(tensors, metadata):
        raise InputError(f"{path}: the model is damaged: its checksum does not match")
    for key, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise InputError(f"{path}: the model is damaged: {key} is not finite")
    return ModelFile(str(path), tensors, metadata)


def _checksum(tensors: Tensors, metadata: Mapping[str, object]) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for key, tensor in sorted(tensors.items()):
        digest.update(f"{key} {tensor.dtype} {tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
