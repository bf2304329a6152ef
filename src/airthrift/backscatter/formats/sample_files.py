"""Samples from any source, among them the RAScatter authors' files of 118 numbers."""

import io
import math
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from airthrift.backscatter.formats.sample_sweeps import REQUIRED, parse_sweep
from airthrift.backscatter.formats.samples import (
    MAX_READS_PER_S,
    MAX_SAMPLES,
    RESPONSE_SIZE,
    Sample,
    SampleSet,
    parse_samples,
)
from airthrift.backscatter.link import ENCODINGS, RESPONSE_SHAPE, Channel
from airthrift.errors import InputError
from airthrift.files.tables import find_header
from airthrift.files.text import read_bytes, read_text

_NUMBERS = RESPONSE_SIZE + 6
_MAX_SAMPLE_BYTES = 2**14
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, EOFError, OSError, RuntimeError)


def read_samples(path: str | Path, labelled: bool = True) -> SampleSet:
    """Read our JSON, a CSV sweep, or the authors' files: one, a folder or an archive of them."""
    source = str(path)
    if Path(path).is_dir():
        return _gather(source, _folder_files(Path(path)), labelled)
    if source.lower().endswith(_ARCHIVE_SUFFIXES):
        return _gather(source, _archive_files(source), labelled)
    text = read_text(path)
    if text.lstrip().startswith("{"):
        data = parse_samples(text, source)
        unlabelled = [sample.name for sample in data.samples if math.isnan(sample.amplitude)]
        if labelled and unlabelled:
            raise InputError(f"{source}: the sample {unlabelled[0]} has no amplitude")
        return data
    if find_header(text, REQUIRED) is None and re.match(r"\s*[-+.\d]", text):
        return _gather(source, [(Path(path).name, text.encode())], labelled)
    return parse_sweep(text, source, labelled)


def _is_sample(name: str) -> bool:
    file = PurePosixPath(name).name.lower()
    return file.endswith(".txt") and not file.startswith((".", "readme", "license"))


def _folder_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        if _is_sample(path.name) and path.is_file():
            yield path.name, read_bytes(path, _MAX_SAMPLE_BYTES)


def _archive_files(source: str) -> Iterator[tuple[str, bytes]]:
    """Members are read in memory and never unpacked, so their paths do not matter."""
    try:
        for name, stream in _members(io.BytesIO(read_bytes(source)), source):
            yield PurePosixPath(name).name, stream.read(_MAX_SAMPLE_BYTES)
    except InputError:
        raise
    except (*_ARCHIVE_ERRORS, ValueError, zlib.error):
        raise InputError(f"{source}: the archive is damaged, cut short or encrypted") from None


def _members(content: io.BytesIO, source: str) -> Iterator[tuple[str, IO[bytes]]]:
    if source.lower().endswith(".zip"):
        with zipfile.ZipFile(content) as bundle:
            for entry in bundle.infolist():
                # Python unpacks the other methods without a bound, however little is read.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{source}: only Deflate is read; unpack it into a folder")
                if _is_sample(entry.filename):
                    yield entry.filename, bundle.open(entry)
        return
    with tarfile.open(fileobj=content, mode="r:") as archive:
        for member in archive:
            if member.isfile() and _is_sample(member.name):
                yield member.name, archive.extractfile(member) or io.BytesIO()


def _gather(source: str, files: Iterable[tuple[str, bytes]], labelled: bool) -> SampleSet:
    samples, fakes = [], 0
    for name, content in files:
        if "fake" in name.lower():
            fakes += 1
        else:
            place = source if Path(source).name == name else f"{source}: {name}"
            samples.append(_parse_numbers(name, content, place, labelled))
        if len(samples) + fakes > MAX_SAMPLES:
            raise InputError(f"{source}: more than the limit of {MAX_SAMPLES:,} samples")
    if not samples:
        raise InputError(f"{source}: holds no measured sample (.txt files of {_NUMBERS} numbers)")
    notices = (f'{fakes} files named "fake" are not measurements and were left out',)
    samples.sort(key=lambda sample: sample.name)
    return SampleSet(source, tuple(samples), None, notices if fakes else ())


def _parse_numbers(name: str, content: bytes, place: str, labelled: bool) -> Sample:
    words = content.decode("utf-8-sig", errors="replace").split()
    if len(words) != _NUMBERS:
        raise InputError(f"{place}: a sample is {_NUMBERS} numbers, but this holds {len(words)}")
    try:
        values = [float(word.replace(",", ".")) for word in words]
    except ValueError as error:
        raise InputError(f"{place}: {error!s:.100}") from None
    rssi_db, noise_db, power_up_s, encoding, amplitude, reads_per_s = values[RESPONSE_SIZE:]
    if not 0.0 <= reads_per_s <= MAX_READS_PER_S:
        raise InputError(f"{place}: the goodput (the last number) cannot be {reads_per_s:g}")
    if not labelled:
        encoding, amplitude = 0, math.nan
    elif not 0.0 < amplitude <= 1.0 or encoding not in range(len(ENCODINGS)):
        raise InputError(
            f"{place}: the encoding must be 0 to 3 and the amplitude above 0 and at most 1, "
            f"not {encoding:g} and {amplitude:g}"
        )
    response = np.reshape(values[:RESPONSE_SIZE], RESPONSE_SHAPE)
    named = re.fullmatch(r"sample_[\d.]+_([\d.]+)_\d+\.txt", name, re.IGNORECASE)
    channel = Channel(rssi_db, noise_db, power_up_s, response)
    return Sample(name, named[1] if named else "", channel, reads_per_s, amplitude, int(encoding))
