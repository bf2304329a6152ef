"""A trained model on disk: airthrift's curves and RAScatter's network, from the same samples."""

from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import pydantic

from airthrift.backscatter.control.curves import Curve, GoodputModel
from airthrift.backscatter.control.rate_adaptation import SignatureMap
from airthrift.backscatter.link import ENCODINGS
from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.learning.files import ModelFile, Tensors, load_model, save_model

FORMAT, SIGNATURES_FORMAT, VERSION = "airthrift-backscatter-model", "airthrift-blink-map", 1
SHIPPED = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Architecture:
    """The paper's #CONV and #FC, and the two parts that its ablations remove."""

    conv_layers: Annotated[int, pydantic.Field(ge=1, le=8)] = 2
    dense_layers: Annotated[int, pydantic.Field(ge=1, le=8)] = 3
    weighting: bool = True
    modular: bool = True


class _Metadata(pydantic.BaseModel):
    architecture: Architecture
    reference_dbm: pydantic.FiniteFloat | None


@dataclass(frozen=True, eq=False)
class Model:
    """``reference_dbm`` is the power of the training probes, if known. The network stays in
    ``file`` until it is needed, since it takes JAX to run it."""

    file: ModelFile
    curves: GoodputModel
    architecture: Architecture
    reference_dbm: float | None

    @classmethod
    def assemble(
        cls,
        curves: GoodputModel,
        network: Tensors,
        shape: Architecture,
        reference_dbm: float | None,
    ) -> "Model":
        tensors = {"slower_below_db": curves.slower_below_db, **network}
        for name, curve in curves.curves.items():
            tensors[f"curve.{name}"] = np.stack([curve.knots, curve.floors, curve.slopes])
            tensors[f"range.{name}"] = np.array([*curve.trained, curve.spread])
        metadata = {"architecture": asdict(shape), "reference_dbm": reference_dbm}
        return cls(ModelFile("the trained model", tensors, metadata), curves, shape, reference_dbm)

    def save(self, path: str | Path) -> Path:
        return save_model(path, FORMAT, VERSION, self.file.tensors, self.file.metadata)

    def curves_at(self, max_power_dbm: float) -> GoodputModel | None:
        """What holds for probes at this power. A delay means the same at any; an RSSI does not."""
        if self.reference_dbm is None or abs(self.reference_dbm - max_power_dbm) <= 1.0:
            return self.curves
        kept = {name: curve for name, curve in self.curves.curves.items() if name != "rssi"}
        return replace(self.curves, curves=kept) if "power_up" in kept else None


def read_model(path: str | Path) -> Model:
    """Read a model, refusing curves that are not monotone."""
    file = load_model(path, FORMAT, VERSION)
    metadata = validate(_Metadata, file.metadata, path)
    names = [key.removeprefix("curve.") for key in file.tensors if key.startswith("curve.")]
    thresholds_db = file.tensors.get("slower_below_db", np.empty(0))
    if "none" not in names or thresholds_db.shape != (len(ENCODINGS) - 1,):
        raise InputError(f"{path}: the model is damaged: parts of it are missing")
    curves = GoodputModel({name: _curve(file, name) for name in names}, thresholds_db)
    return Model(file, curves, metadata.architecture, metadata.reference_dbm)


@cache
def shipped_model(name: str = "rascatter") -> Model:
    """``rascatter`` or ``monolithic``, trained on simulated rooms."""
    return read_model(SHIPPED / f"{name}.safetensors")


@cache
def shipped_signatures() -> SignatureMap:
    """BLINK's map, from the same rooms."""
    return SignatureMap(
        **load_model(SHIPPED / "blink.safetensors", SIGNATURES_FORMAT, VERSION).tensors
    )


def _curve(file: ModelFile, name: str) -> Curve:
    table, extent = file.tensors[f"curve.{name}"], file.tensors.get(f"range.{name}", np.empty(0))
    whole = table.ndim == 2 and len(table) == 3 and table.size and extent.shape == (3,)
    if not whole or table[0, 0] <= 0 or np.diff(table, prepend=0.0).min() < 0 or table.max() > 1e9:
        raise InputError(f"{file.source}: the model is damaged: the {name} curve is not monotone")
    knots, floors, slopes = table.astype(np.float64)
    low, high, spread = map(float, extent)
    return Curve(knots, floors, slopes, (low, high), min(abs(spread), 1.0))
