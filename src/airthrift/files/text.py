"""Reading a user's file, gzipped or not, within a size limit."""

import gzip
import io
import os
import zlib
from pathlib import Path

from airthrift.errors import InputError

MAX_BYTES = 512 * 2**20
"""The largest file that is read whole, counted after decompression."""

MAX_EXPANSION = 300
"""How many times its size a gzip file may grow. Real traces and plans grow 10 to 40 times."""

_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 16 * 2**20


def read_bytes(path: str | Path, max_bytes: int = MAX_BYTES) -> bytes:
    """Return the content of ``path``, decompressed if it is gzip."""
    too_large = InputError(f"{path}: holds more than the limit of {max_bytes / 2**20:g} MiB")
    content = io.BytesIO()
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > max_bytes:
                raise too_large
            is_gzip = file.peek(2).startswith(_GZIP_MAGIC)
            stream = gzip.GzipFile(fileobj=file) if is_gzip else file
            while content.write(stream.read(_BLOCK_BYTES)):
                if content.tell() > max_bytes:
                    raise too_large
                consumed = file.tell() if file.seekable() else max_bytes
                if content.tell() > max(_BLOCK_BYTES, MAX_EXPANSION * consumed):
                    raise InputError(
                        f"{path}: unpacks past the limit of {MAX_EXPANSION} times its size"
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip data is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    return content.getvalue()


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
