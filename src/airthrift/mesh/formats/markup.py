"""XML and YAML from users, parsed within limits and without running or fetching anything."""

import io
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from airthrift.errors import InputError

MAX_DEPTH = 100
MAX_XML_CHARACTERS = 128 * 2**20
MAX_YAML_CHARACTERS = 16 * 2**20


def parse_xml(text: str, source: str) -> Element:
    """The root element. Entity declarations and external references are refused."""
    from defusedxml import DefusedXmlException, ElementTree

    _require_size(text, MAX_XML_CHARACTERS, source)
    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.StringIO(text.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            _require_depth(depth, source)
            root: Element = element  # the last element to end
    except DefusedXmlException:
        raise InputError(f"{source}: XML entity declarations are not accepted") from None
    except ParseError as error:
        raise InputError(f"{source}: not valid XML: {error}") from None
    return root


def parse_yaml(text: str, source: str) -> Any:
    """Lists, mappings and strings. Aliases are refused, as a few of them can fill any memory."""
    import yaml

    _require_size(text, MAX_YAML_CHARACTERS, source)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    depth = 0
    try:
        for event in yaml.parse(text, loader):
            if isinstance(event, yaml.AliasEvent):
                raise InputError(f"{source}: write out the YAML alias *{event.anchor}")
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            _require_depth(depth, source)
        return yaml.load(text, loader)
    except yaml.YAMLError as error:
        raise InputError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from None


def _require_size(text: str, most: int, source: str) -> None:
    if len(text) > most:
        raise InputError(f"{source}: holds more than the limit of {most / 2**20:g} MiB")


def _require_depth(depth: int, source: str) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{source}: nested deeper than the limit of {MAX_DEPTH} levels")
