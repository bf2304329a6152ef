"""JSON documents, and their validation with errors that name the field."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import pydantic_core

from airthrift.errors import InputError

Schema = TypeVar("Schema")
Share = Annotated[float, pydantic.Field(ge=0, le=1)]
Positive = Annotated[float, pydantic.Field(gt=0)]


def parse_json(text: str, source: str | Path) -> Any:
    """Parse JSON. The parser refuses nesting deeper than 200 levels."""
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        raise InputError(f"{source}: not valid JSON: {error}") from None


def validate(schema: type[Schema], data: object, source: str | Path) -> Schema:
    """Check ``data`` against a pydantic model, dataclass or TypedDict, and return the instance."""
    try:
        return pydantic.TypeAdapter(schema).validate_python(data)
    except pydantic.ValidationError as error:
        first = error.errors(include_url=False)[0]
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        if isinstance(first["input"], str | int | float):
            cause += f" (found {first['input']!r:.60})"
        raise InputError(": ".join(filter(None, [str(source), place[1:], cause]))) from None


def require_format(data: object, name: str, newest: int, source: str | Path) -> None:
    """Check the ``format`` and ``version`` fields that every airthrift document carries."""
    if not isinstance(data, dict) or data.get("format") != name:
        raise InputError(f'{source}: not an {name} file: it lacks "format": "{name}"')
    version = data.get("version")
    if not isinstance(version, int) or not 1 <= version <= newest:
        raise InputError(
            f"{source}: version is {version!r}, but this airthrift reads {name} up to "
            f"version {newest}; a newer file needs a newer airthrift"
        )


def dump_rows(document: Mapping[str, object]) -> bytes:
    """JSON with one list entry a line, which is compact and still fit for editors and diffs."""

    def dump(value: object) -> bytes:
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            return b"[\n  " + b",\n  ".join(map(pydantic_core.to_json, value)) + b"\n ]"
        return pydantic_core.to_json(value)

    entries = (b" %s: %s" % (dump(key), dump(value)) for key, value in document.items())
    return b"{\n" + b",\n".join(entries) + b"\n}\n"
