"""Libraries that only some users need."""

import importlib.metadata
import importlib.util
import re

from airthrift.errors import InputError


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Say how to install ``extra`` if its ``module`` is absent.

    The command names the libraries, so it works wherever airthrift itself was installed from.
    """
    if importlib.util.find_spec(module) is None:
        lines = (line.partition(";") for line in importlib.metadata.requires("airthrift") or [])
        needs = [f'"{need.strip()}"' for need, _, when in lines if re.search(rf"\b{extra}\b", when)]
        raise InputError(
            f"{purpose} needs the extra airthrift[{extra}]; install it with: "
            f"pip install {' '.join(needs)}"
        )
