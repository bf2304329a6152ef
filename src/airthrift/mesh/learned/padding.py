"""Arrays of a few fixed lengths, so that JAX compiles once for a whole range of graph sizes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALLEST = 64


def padded_length(count: int) -> int:
    """The next power of two above ``count``. The last place is therefore always a spare one."""
    return max(_SMALLEST, 1 << count.bit_length())


def pad(values: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """``values`` lengthened along the first axis, as float32 or int32."""
    kind = np.int32 if values.dtype.kind in "iu" else np.float32
    padded = np.full((length, *values.shape[1:]), fill, kind)
    padded[: len(values)] = values
    return padded
