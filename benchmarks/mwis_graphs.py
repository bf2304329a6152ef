"""The 500 Erdős-Rényi conflict graphs of Zhao, Verma, Rao, Swami and Segarra, with their optima.

They come from XzrTGMu/twin-nphard (MIT) and are read in place from the field data.
"""

import csv
import io
import tarfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from scipy import sparse
from scipy.io import loadmat

ARCHIVE = Path("mwis") / "distgcn_ER_test2.tar.xz"
GUROBI_RESULTS = "mlp_gurobi_ER_Graph_Uniform_GEN21_test2.csv"


@dataclass(frozen=True)
class SolvedGraph:
    """A conflict graph and the weight of the heaviest independent set that Gurobi found in it."""

    name: str
    conflicts: sparse.csr_array
    weights: np.ndarray
    optimum: float


def load_graphs(field_data: Path) -> list[SolvedGraph]:
    """Read all 500 graphs, in order of name, from the folder of field data."""
    with tarfile.open(field_data / ARCHIVE) as archive:
        files = {
            PurePosixPath(member.name).name: archive.extractfile(member).read()
            for member in archive
            if member.isfile()
        }
    rows = csv.DictReader(io.StringIO(files[GUROBI_RESULTS].decode()))
    ratios = {row["data"]: float(row["p"]) for row in rows}
    return [_read_graph(name, files[name], ratios[name]) for name in sorted(ratios)]


def _read_graph(name: str, content: bytes, ratio_to_greedy: float) -> SolvedGraph:
    fields = loadmat(io.BytesIO(content), spmatrix=False)
    # The file's own `mwis_utility` is a heuristic's result, not the optimum.
    optimum = fields["greedy_utility"].item() * ratio_to_greedy
    return SolvedGraph(name, sparse.csr_array(fields["adj"]), fields["weights"].ravel(), optimum)
