"""The free-form attributes of NetJSON and GraphML, under the names that people give them."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, model_validator

from airthrift.files.documents import Share
from airthrift.mesh.formats.positions import KINDS
from airthrift.mesh.formats.topology import (
    FOREIGN,
    Coordinate,
    Latitude,
    Link,
    Longitude,
    Node,
    is_wired,
)


def _named(*spellings: str, default: object = None) -> Any:
    return Field(default, validation_alias=AliasChoices(*spellings))


def _word(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


class _Attributes(BaseModel):
    model_config = FOREIGN

    @model_validator(mode="before")
    @classmethod
    def _plain_names(cls, data: object) -> object:
        """Ignore case and punctuation in names, and empty values; open a nested location."""
        if not isinstance(data, Mapping):
            return {} if data is None else data
        location = data.get("location")
        entries = {**(location if isinstance(location, Mapping) else {}), **data}
        return {
            _word(str(name)): value for name, value in entries.items() if value not in (None, "")
        }


class NodeAttributes(_Attributes):
    """What may be said of a node."""

    sink: bool = _named("sink", "issink", "isgateway", "root", "isroot", default=False)
    gateway: bool | str = Field(default=False, union_mode="left_to_right")
    """A flag; some tools put the address of the node's gateway here instead."""
    kind: str = _named("kind", "role", "type", default="")
    relay: bool = True
    multi_link: bool = _named("multilink", default=False)
    traffic: float = 1.0
    x: Coordinate | None = _named("x", "xm", "posx")
    y: Coordinate | None = _named("y", "ym", "posy")
    z: Coordinate = _named("z", "zm", "posz", default=0.0)
    latitude: Latitude | None = _named("latitude", "lat")
    longitude: Longitude | None = _named("longitude", "lon", "lng", "long")

    def node(self, name: str) -> Node:
        """The node with these attributes."""
        kind = _word(self.kind)
        return Node(
            name,
            is_sink=self.sink or self.gateway is True or kind in KINDS["sink"],
            is_relay=self.relay and kind not in KINDS["leaf"],
            is_multi_link=self.multi_link or kind in KINDS["multi"],
            traffic=self.traffic,
            position_m=Node.position_m
            if self.x is None or self.y is None
            else (self.x, self.y, self.z),
            latitude=self.latitude,
            longitude=self.longitude,
        )


class LinkAttributes(_Attributes):
    """What may be said of a link."""

    pdr: Share | None = _named("pdr", "prr", "delivery", "deliveryratio")
    etx: Annotated[float, Field(ge=1)] | None = None
    medium: str = _named("radio", "type", "linktype", "medium", default="")
    capacity: Annotated[float, Field(ge=1)] | None = None

    @property
    def has_quality(self) -> bool:
        """Whether the attributes say how well the link delivers."""
        return self.pdr is not None or self.etx is not None

    def link(self, src: str, dst: str) -> Link:
        """The link with these attributes. Its ETX is split evenly between data and reply."""
        pdr = (self.etx or 1.0) ** -0.5 if self.pdr is None else self.pdr
        return Link(src, dst, pdr, high=is_wired(self.medium), capacity=self.capacity or math.inf)
