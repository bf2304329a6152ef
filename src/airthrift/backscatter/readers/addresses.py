"""A networked reader's URL: host, port and options."""

from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from airthrift.errors import InputError
from airthrift.files.documents import validate

Options = TypeVar("Options")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_url(url: str, schema: type[Options], default_port: int | None) -> tuple[Address, Options]:
    """Split ``scheme://HOST:PORT?name=value&...``, checking the options against ``schema``."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, default_port if parts.port is None else parts.port
        (host or "").encode("idna")
    except ValueError as error:
        raise InputError(f"{url}: not a valid address ({error})") from None
    if not host or not port or parts.path.strip("/"):
        raise InputError(f"{url}: write the address as {parts.scheme}://HOST:PORT")
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    return Address(host, port), validate(schema, options, url)
