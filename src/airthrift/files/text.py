"""Reading a user's file, gzipped or not, within a size limit."""

import gzip
import io
import zlib
from pathlib import Path

from airthrift.errors import InputError

MAX_BYTES = 512 * 2**20
"""The largest file that is read whole, counted after decompression."""

_GZIP_MAGIC = b"\x1f\x8b"


def read_bytes(path: str | Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the content of ``path``, decompressed if it is gzip."""
    try:
        with Path(path).open("rb") as file:
            stream: io.BufferedIOBase = file
            if file.peek(2).startswith(_GZIP_MAGIC):
                stream = gzip.GzipFile(fileobj=file)
            content = stream.read(max_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if len(content) > max_bytes:
        raise InputError(f"{path}: holds more than the limit of {max_bytes / 2**20:g} MiB")
    return content


def read_text(path: str | Path, max_bytes: int = MAX_BYTES) -> str:
    """Return the UTF-8 text of ``path``, with every line ending as ``\\n``."""
    content = io.BytesIO(read_bytes(path, max_bytes))
    try:
        text = io.TextIOWrapper(content, encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}: byte {error.start} is not UTF-8 text; save the file as UTF-8"
        ) from None
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty")
    return text
