"""Recordings of a radio's samples, read a block at a time: SigMF, raw, MATLAB and text."""

import contextlib
import functools
import tarfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from airthrift.backscatter.link import MAX_MAGNITUDE
from airthrift.errors import InputError
from airthrift.extras import require_extra
from airthrift.files.documents import parse_json
from airthrift.files.text import read_text

BLOCK_SAMPLES = 2**17
MAX_METADATA_BYTES = 128 * 2**20

_PARSING_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv")
_RAW_TYPES = {".cf64": "<f8", ".cs16": "<i2", ".sc16": "<i2", ".ci16": "<i2", ".cs8": "i1"}
_RAW_TYPES |= {".ci8": "i1", ".cu8": "u1"}

Numbers = NDArray[np.number]


@dataclass(frozen=True)
class Recording:
    """A file of samples. ``source`` yields each block with the share of the file read so far."""

    path: Path
    source: Callable[[], Iterator[tuple[Numbers, float]]]
    sample_rate_hz: float = 0.0
    notices: tuple[str, ...] = ()

    def blocks(
        self, advance: Callable[[float], None] | None = None
    ) -> Iterator[NDArray[np.complex64]]:
        """The samples in order. Real values, such as magnitudes, get no imaginary part."""
        position = 0
        for values, done in self.source():
            parts = np.ascontiguousarray(values)
            parts = parts.view(parts.real.dtype)
            if len(parts) and not -MAX_MAGNITUDE < parts.min() <= parts.max() < MAX_MAGNITUDE:
                index = int(np.argmin(np.abs(parts) < MAX_MAGNITUDE)) * len(values) // len(parts)
                raise InputError(
                    f"{self.path}: sample {position + index + 1} is {values[index]!s}; "
                    "the file is damaged, or its samples are of another type"
                )
            position += len(values)
            yield values.astype(np.complex64, copy=False)
            if advance:
                advance(done)
        if not position:
            raise InputError(f"{self.path}: holds no samples")


def open_recording(
    path: str | Path, sample_rate_hz: float | None = None, variable: str | None = None
) -> Recording:
    """Open a recording. Only SigMF states its own sample rate; ``variable`` is for MATLAB files."""
    path = Path(path)
    try:
        recording = _open(path, variable)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror})") from None
    stated_hz = recording.sample_rate_hz
    if sample_rate_hz is None:
        if not stated_hz:
            raise InputError(f"{path}: the file does not state its sample rate; give --sample-rate")
        return recording
    if stated_hz and abs(sample_rate_hz / stated_hz - 1.0) > 1e-6:
        notice = f"{path} states {stated_hz:g} samples a second; using {sample_rate_hz:g} as given"
        recording = replace(recording, notices=(*recording.notices, notice))
    return replace(recording, sample_rate_hz=sample_rate_hz)


def _open(path: Path, variable: str | None) -> Recording:
    suffix = path.suffix.lower()
    if suffix.startswith(".sigmf") or (not path.exists() and Path(f"{path}.sigmf-meta").exists()):
        return _open_sigmf(path)
    with path.open("rb") as file:
        head = file.read(4096)
    if suffix == ".mat" or head.startswith(b"MATLAB "):
        return _open_mat(path, variable)
    is_plain_text = head.isascii() and b"\0" not in head and b"\n" in head
    if suffix in _TEXT_SUFFIXES or (is_plain_text and suffix not in _RAW_TYPES):
        from airthrift.backscatter.formats.sample_text import read_sample_text

        return Recording(path, functools.partial(read_sample_text, path))
    if suffix in (".gz", ".zip", ".xz", ".wav", ".npy"):
        raise InputError(f"{path}: {suffix} is not read; give SigMF, raw samples, .mat or text")
    return _open_raw(path, np.dtype(_RAW_TYPES.get(suffix, "<f4")))


def _open_raw(path: Path, part: np.dtype[np.number]) -> Recording:
    count, spare_bytes = divmod(path.stat().st_size, 2 * part.itemsize)

    def source() -> Iterator[tuple[Numbers, float]]:
        with path.open("rb") as file:
            for first in range(0, count, BLOCK_SAMPLES):
                parts = np.fromfile(file, part, 2 * min(BLOCK_SAMPLES, count - first))
                if part.kind != "f":
                    full_scale = 2.0 ** (8 * part.itemsize - 1)
                    parts = parts / full_scale - (1.0 if part.kind == "u" else 0.0)
                yield parts.view(np.result_type(parts, np.complex64)), first / count

    cut_short = f"{path} ends in part of a sample; its last {spare_bytes} bytes are left out"
    return Recording(path, source, notices=(cut_short,) if spare_bytes else ())


@contextlib.contextmanager
def _damage_as_input_error(path: Path, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Neither library has one error for a damaged file: each raises whatever it trips over."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except _PARSING_ERRORS + errors as error:
        raise InputError(f"{path}: not a readable {kind} file ({error})") from None


def _open_sigmf(path: Path) -> Recording:
    require_extra("sdr", "sigmf", "reading SigMF")
    import sigmf
    from sigmf import sigmffile

    with _damage_as_input_error(path, "SigMF", sigmf.error.SigMFError, tarfile.TarError):
        if path.suffix.lower() == ".sigmf":
            _check_archive(path)
            handle = sigmffile.fromarchive(path, skip_checksum=True)
        else:
            names = sigmffile.get_sigmf_filenames(path)
            meta = names["meta_fn"]
            facts = parse_json(read_text(meta, MAX_METADATA_BYTES), meta)
            data = sigmffile.get_dataset_filename_from_metadata(meta, facts)
            if data is None:
                raise InputError(f"{meta}: its samples, {names['data_fn'].name}, are not beside it")
            handle = sigmffile.SigMFFile(facts, data, skip_checksum=True)
        if handle.num_channels != 1:
            raise InputError(f"{path}: holds {handle.num_channels} channels; give one")
        count = int(handle.sample_count)
        sample_rate_hz = float(handle.get_global_field("core:sample_rate") or 0.0)

    def source() -> Iterator[tuple[Numbers, float]]:
        for first in range(0, count, BLOCK_SAMPLES):
            with _damage_as_input_error(path, "SigMF", sigmf.error.SigMFError):
                values = handle.read_samples(first, min(BLOCK_SAMPLES, count - first))
            yield values, first / count

    return Recording(path, source, sample_rate_hz)


def _check_archive(path: Path) -> None:
    """The library would unpack a compressed tar, and read metadata of any size."""
    try:
        with tarfile.open(path, "r:") as archive:
            sizes = [member.size for member in archive if member.name.endswith(".sigmf-meta")]
    except tarfile.ReadError as error:
        raise InputError(f"{path}: a SigMF archive must be an uncompressed tar ({error})") from None
    if max(sizes, default=0) > MAX_METADATA_BYTES:
        limit = f"{MAX_METADATA_BYTES / 2**20:g} MiB"
        raise InputError(f"{path}: its metadata holds more than the limit of {limit}")


def _open_mat(path: Path, variable: str | None) -> Recording:
    from airthrift.backscatter.formats import mat_files  # loads SciPy

    with _damage_as_input_error(path, "MATLAB", *mat_files.ERRORS):
        values = mat_files.read_signal(path, variable)

    def source() -> Iterator[tuple[Numbers, float]]:
        for first in range(0, len(values), BLOCK_SAMPLES):
            block = values[first : first + BLOCK_SAMPLES]
            joined = block[:, 0] if block.shape[1] == 1 else block[:, 0] + 1j * block[:, 1]
            yield joined, first / len(values)

    return Recording(path, source)
