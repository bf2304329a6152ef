"""The signal in a MATLAB file."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import matlab

from airthrift.errors import InputError

MAX_MAT_SAMPLES = 2**26
"""SciPy reads a MATLAB variable whole, so this format alone has a limit."""

ERRORS = (matlab.MatReadError, zlib.error, struct.error)

_SHORTEST_SIGNAL = 64
_HEADER_BYTES = 128
_COMPRESSED = 15
_NUMERIC_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_COMPLEX_FLAG = 0x800


def read_signal(path: Path, variable: str | None) -> NDArray[np.number]:
    """One column of samples, or two of I and Q."""
    version = matlab.matfile_version(path)[0]
    if version == 2:
        raise InputError(f"{path}: MATLAB's format 7.3 is not read; save it with -v7")
    variables = matlab.whosmat(path)
    name = _signal_variable(path, variables, variable)
    place = [each[0] for each in variables].index(name)
    source = _alone(path, place, max(variables[place][1])) if version == 1 else path
    values: NDArray[np.number] = matlab.loadmat(source, variable_names=[name])[name]
    values = values.T if values.shape[0] < values.shape[1] else values
    if values.shape[1] == 2 and np.iscomplexobj(values):
        raise InputError(f"{path}: {name} holds two complex signals; give one")
    return values


def _alone(path: Path, place: int, samples: int) -> io.BytesIO:
    """A file of one variable, unpacked no further than its shape allows.

    SciPy trusts a variable's inner tags: a wrong size fills memory, and a wrong type crashes it.
    """
    most_bytes = 32 * samples + 1024
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        tag = struct.Struct("<II" if header.endswith(b"IM") else ">II")
        for _ in range(place):
            file.seek(tag.unpack(file.read(tag.size))[1], io.SEEK_CUR)
        kind, size = tag.unpack(file.read(tag.size))
        element = file.read(min(size, 2 * most_bytes))
    if kind == _COMPRESSED:
        inflater = zlib.decompressobj()
        element = inflater.decompress(element, most_bytes)
        if not inflater.eof:
            raise ValueError("the variable is cut short, or longer than its shape")
    else:
        element = tag.pack(kind, size) + element
    _check_tags(element, tag)
    return io.BytesIO(header + element)


def _check_tags(element: bytes, tag: struct.Struct) -> None:
    """After its own tag come a variable's flags, shape, name, real part and any imaginary part."""
    is_complex = tag.unpack_from(element, 2 * tag.size)[0] & _COMPLEX_FLAG
    offset = 3 * tag.size
    for part in range(4 if is_complex else 3):
        kind, size = tag.unpack_from(element, offset)
        # Up to four bytes are stored within their tag, which the type's upper half then says.
        offset += tag.size + (0 if kind >> 16 else -(-size // 8) * 8)
        if offset > len(element) + 7 or (part >= 2 and kind & 0xFFFF not in _NUMERIC_TYPES):
            raise ValueError("the variable is cut short or damaged")


def _signal_variable(
    path: Path, variables: list[tuple[str, tuple[int, ...], str]], wanted: str | None
) -> str:
    """The one numeric variable that is a long vector, or two columns of I and Q."""
    lengths = {
        name: max(shape)
        for name, shape, kind in variables
        if (kind in ("double", "single") or "int" in kind)
        and len(shape) == 2
        and 1 <= min(shape) <= 2
        and max(shape) >= _SHORTEST_SIGNAL
    }
    if not lengths:
        raise InputError(f"{path}: no variable is a vector of samples")
    if wanted is None and len(lengths) == 1:
        (wanted,) = lengths
    if wanted not in lengths:
        raise InputError(f"{path}: choose the signal with --variable, from {', '.join(lengths)}")
    if lengths[wanted] > MAX_MAT_SAMPLES:
        raise InputError(
            f"{path}: {wanted} has more than {MAX_MAT_SAMPLES:,} samples; "
            "save it as raw complex64, which has no limit"
        )
    return wanted
