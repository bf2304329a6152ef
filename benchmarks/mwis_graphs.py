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

CORRECTIONS = {
    "ER_n200_p0.075_b8_uni.mat": 30.42236868737299,
    "ER_n250_p0.06_b13_uni.mat": 37.416384716268524,
    "ER_n300_p0.033_b3_uni.mat": 54.84272544049679,
}
"""Optima that ``mesh.solve`` and HiGHS prove, where the published value is above their bounds."""


@dataclass(frozen=True)
class SolvedGraph:
    """A conflict graph and the weight of the heaviest independent set in it."""

    name: str
    conflicts: sparse.csr_array
    weights: np.ndarray
    optimum: float
    published: float
    """Gurobi's optimum as the authors give it, which for three graphs cannot be reached."""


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
    published = fields["greedy_utility"].item() * ratio_to_greedy
    conflicts, weights = sparse.csr_array(fields["adj"]), fields["weights"].ravel()
    return SolvedGraph(name, conflicts, weights, CORRECTIONS.get(name, published), published)
