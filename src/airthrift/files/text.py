"""Reading a user's file, compressed or not, within a size limit."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from airthrift.errors import InputError

MAX_BYTES = 512 * 2**20
"""The largest file that is read whole, counted after decompression."""

MAX_EXPANSION = 300
"""How many times its size a compressed file may grow. Real traces and plans grow 10 to 40 times."""

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_BLOCK_BYTES = 16 * 2**20


def read_bytes(path: str | Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the content of ``path``, decompressed if it is gzip, xz or bzip2."""
    too_large = InputError(f"{path}: holds more than the limit of {max_bytes / 2**20:g} MiB")
    content = io.BytesIO()
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > max_bytes:
                raise too_large
            head = file.peek(10)
            magic = next(filter(head.startswith, _UNPACKERS), None)
            stream = _UNPACKERS[magic](file) if magic else file
            while content.write(stream.read(_BLOCK_BYTES)):
                if content.tell() > max_bytes:
                    raise too_large
                consumed = file.tell() if file.seekable() else max_bytes
                if content.tell() > max(_BLOCK_BYTES, MAX_EXPANSION * consumed):
                    raise InputError(
                        f"{path}: unpacks past the limit of {MAX_EXPANSION} times its size"
                    )
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: cannot be read ({error.strerror})") from None
        raise InputError(f"{path}: the packed data is damaged or cut short ({error})") from None
    return content.getvalue()


def read_text(path: str | Path, max_bytes: int = MAX_BYTES) -> str:
    """Return the UTF-8 text of ``path``, with every line ending as ``\\n``."""
    return as_text(read_bytes(path, max_bytes), path)


def as_text(content: bytes, path: str | Path) -> str:
    """Like :func:`read_text`, for content that has been read already."""
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: byte {error.start} is not UTF-8 text; save the file as UTF-8"
        ) from None
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    return text
