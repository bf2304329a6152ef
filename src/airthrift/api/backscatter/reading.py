"""Holding a reader open so that it is closed however the program ends."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from airthrift.backscatter.link import PowerLimits, Reader
from airthrift.backscatter.readers.opening import open_reader
from airthrift.errors import InputError

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def reading(reader: str | Reader, limits: PowerLimits | None, seed: int) -> Iterator[Reader]:
    """Open a URL, or take a ``Reader``, and close it after an error, Ctrl-C or SIGTERM too."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for ending in _ENDINGS:
                if signal.getsignal(ending) == signal.SIG_DFL:
                    stack.callback(signal.signal, ending, signal.signal(ending, _leave))
        if isinstance(reader, str):
            reader = open_reader(reader, limits or PowerLimits(), seed)
            stack.callback(reader.close)
        else:
            stack.callback(reader.close)
            if limits not in (None, PowerLimits()):
                raise InputError("limits apply to a URL; your own Reader declares permitted powers")
        yield reader


def _leave(number: int, frame: object) -> None:
    """Unwind the stack, which the default handler would not."""
    raise SystemExit(128 + number)
