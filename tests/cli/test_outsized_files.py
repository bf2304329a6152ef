"""Oversized, deeply nested and over-compressed files are refused before they fill memory."""

import bz2
import gzip
import lzma
import struct
import tarfile
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import pytest

MEMORY_CAP_BYTES = 100 * 2**20
MEBIBYTE = bytes(2**20)
COMMANDS = {
    "network": ("mesh", "inspect"),
    "plan": ("mesh", "export", "--to", "csv", "-o", "out"),
    "study": ("sweep", "-o", "out"),
    "samples": ("backscatter", "predict", "shipped"),
    "recording": ("backscatter", "decode", "--sample-rate", 2e6),
    "log": ("backscatter", "inspect"),
}


def oversized(path):
    with path.open("wb") as file:
        file.truncate(2**31)


def nested(opening, closing, levels=100_000):
    return lambda path: path.write_text(opening * levels + "a=1" + closing * levels)


def packed(library):
    """A tar header that announces a name of 400 MiB, and then that name."""
    header = tarfile.TarInfo()
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 400 * len(MEBIBYTE)
    start = header.tobuf(tarfile.GNU_FORMAT)
    return lambda path: path.write_bytes(library.compress(start) + library.compress(MEBIBYTE) * 400)


def archived(path):
    header = tarfile.TarInfo("a/a.sigmf-meta")
    header.size = 2**30
    with path.open("wb") as file:
        file.write(header.tobuf())
        file.truncate(2**31)


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as bundle:
        bundle.writestr("a.txt", MEBIBYTE)


def matlab(path):
    """A vector of 100 doubles by its shape, and of 200 MiB by its content."""
    size, packer = 200 * len(MEBIBYTE), zlib.compressobj(1)
    tags = struct.pack("<10IHH4sII", 14, size + 48, 6, 8, 6, 0, 5, 8, 100, 1, 1, 1, b"x", 9, size)
    data = b"".join(map(packer.compress, [tags, *[MEBIBYTE] * 200])) + packer.flush()
    path.write_bytes(
        b"MATLAB 5.0".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(data)) + data
    )


@pytest.mark.parametrize(
    ("kind", "name", "write", "cause"),
    [
        *((kind, "a.sigmf-meta", oversized, "more than the limit") for kind in COMMANDS),
        *((kind, "a.gz", packed(gzip), "300 times") for kind in ("network", "plan", "log")),
        ("samples", "a.tar.xz", packed(lzma), "300 times"),
        ("samples", "a.tar.bz2", packed(bz2), "300 times"),
        ("samples", "a.zip", zipped, "only Deflate"),
        ("recording", "a.sigmf", packed(gzip), "uncompressed tar"),
        ("recording", "a.sigmf", archived, "more than the limit"),
        ("recording", "a.mat", matlab, "longer than its shape"),
        *(
            (kind, "a.sigmf-meta", nested('{"a":', "}"), "recursion limit")
            for kind in ("network", "plan", "samples", "recording")
        ),
        ("network", "a.graphml", nested("<graphml>", "</graphml>"), "100 levels"),
        ("study", "a.toml", nested("a={", "}"), "recursion depth"),
        ("study", "a.toml", nested("a.", ""), "100 levels"),
    ],
)
def test_an_outsized_file_is_refused_within_the_cap(cli, kind, name, write, cause):
    write(Path(name))
    assert cli(*COMMANDS[kind], name).code == 2  # what it imports is not counted
    tracemalloc.start()
    try:
        outcome, peak_bytes = cli(*COMMANDS[kind], name), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cause in outcome.stderr
    assert peak_bytes < MEMORY_CAP_BYTES
