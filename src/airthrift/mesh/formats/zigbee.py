"""The raw network map of Zigbee2MQTT, bare or in the MQTT message that carried it."""

from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from airthrift.files.documents import parse_json, validate
from airthrift.mesh.formats.topology import FOREIGN, Id, Link, Node, assemble
from airthrift.mesh.network import Network

# LQI scales differ by vendor, so any conversion is an assumption. This one starts where Zigbee's
# link cost, 1 / pdr**4, reaches its cap of 7.
_PDR_AT_LOWEST_LQI, _PDR_AT_GOOD_LQI, _GOOD_LQI = 0.6, 0.99, 200


def _address(end: str) -> Any:
    return Field(validation_alias=AliasChoices(AliasPath(end, "ieeeAddr"), f"{end}IeeeAddr"))


class _Device(BaseModel):
    model_config = FOREIGN
    address: Id = Field(alias="ieeeAddr")
    type: str = "Unknown"


class _Neighbour(BaseModel):
    """An entry in the neighbour table of ``target``, which says how well it hears ``source``."""

    model_config = FOREIGN
    source: str = _address("source")
    target: str = _address("target")
    lqi: Annotated[float, Field(ge=0, le=255)] | None = Field(
        None, validation_alias=AliasChoices("lqi", "linkquality")
    )


class _Map(BaseModel):
    nodes: Annotated[list[_Device], Field(min_length=1)]
    links: list[_Neighbour]


def find_zigbee_map(data: object, source: str) -> dict[str, Any] | None:
    """The map inside parsed JSON, if there is one."""
    for wrapper in ("payload", "data", "value"):
        if isinstance(data, dict):
            data = data.get(wrapper, data)
        if isinstance(data, str) and data.lstrip().startswith("{"):
            data = parse_json(data, f"{source}: {wrapper}")
    if not isinstance(data, dict) or not isinstance(nodes := data.get("nodes"), list):
        return None
    return data if any(isinstance(node, dict) and "ieeeAddr" in node for node in nodes) else None


def parse_zigbee_map(data: dict[str, Any], source: str) -> Network:
    """The coordinator is the sink, and only routers relay."""
    devices = validate(_Map, data, source)
    nodes = [
        Node(device.address, kind == "coordinator", is_relay=kind in ("coordinator", "router"))
        for device in devices.nodes
        for kind in [device.type.casefold()]
    ]
    known = {(link.source, link.target): link.lqi for link in devices.links if link.lqi}
    links = [
        Link(link.source, link.target, _pdr(link.lqi or known.get((link.target, link.source), 0)))
        for link in devices.links
    ]
    network = assemble(nodes, links, source, "zigbee").with_notices(
        f"LQI is not a delivery ratio; it is taken as a PDR from {_PDR_AT_LOWEST_LQI} at LQI 0 "
        f"to {_PDR_AT_GOOD_LQI} at {_GOOD_LQI} and above"
    )
    if unknown := sum(not link.lqi for link in devices.links):
        return network.with_notices(
            f"{unknown} links have LQI 0, which means unknown; they get the LQI of their reverse "
            "direction, or else the lowest PDR"
        )
    return network


def _pdr(lqi: float) -> float:
    goodness = min(lqi / _GOOD_LQI, 1.0)
    return round(_PDR_AT_LOWEST_LQI + (_PDR_AT_GOOD_LQI - _PDR_AT_LOWEST_LQI) * goodness, 4)
