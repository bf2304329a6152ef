"""Warnings about a live reader, which may repeat a fault many times a second."""

import logging

_MOST_NOTICES = 100


class Notices:
    """Logs each different message about the reader at ``url`` once."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._given: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._given and len(self._given) < _MOST_NOTICES:
            self._given.add(message)
            logging.getLogger(__name__).warning("%s: %s", self._url, message)
