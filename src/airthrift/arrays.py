"""The array types that annotations use."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Complexes = NDArray[np.complex128]
Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]
