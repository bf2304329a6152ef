"""Controllers by name."""

from typing import Any

from airthrift.backscatter.control.airthrift import AirthriftController
from airthrift.backscatter.control.baselines import Feedback, FixedPower
from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.control.rate_adaptation import Blink, FixedRate, MobiRate, RateAdapter
from airthrift.backscatter.link import Capabilities, Controller
from airthrift.backscatter.model import Model, shipped_model, shipped_signatures
from airthrift.checks import require_choice
from airthrift.files.plugins import is_plugin, load_class

NAMES = ("airthrift", "rascatter", "monolithic", "feedback", "mobirate", "blink", "full")


def make_controller(
    name: str, able: Capabilities, profile: ReaderProfile, model: Model | None = None, seed: int = 0
) -> Controller:
    """A controller for a reader. ``model`` replaces the shipped one of the first two names.

    A user's class, named as ``FILE.py:Class``, is called with the reader's capabilities.
    """
    name = require_known(name)
    if is_plugin(name):
        own_controller: Controller = _users_own(name)(able)
        return own_controller
    if name == "airthrift":
        curves = (model or shipped_model()).curves_at(able.max_power_dbm)
        return AirthriftController(able, profile, curves)
    if name in ("rascatter", "monolithic"):
        from airthrift.backscatter.neural.rascatter import RascatterController  # loads JAX

        own = model if name == "rascatter" else None
        return RascatterController(able, own or shipped_model(name), seed)
    if name == "feedback":
        return Feedback(able, MobiRate(able))
    return FixedPower(able.max_power_dbm, rate_adapter(name, able))


def require_known(name: str, names: tuple[str, ...] = NAMES) -> str:
    """``name`` in lower case if it is one of ``names``, or as it is for ``FILE.py:Class``."""
    if is_plugin(name):
        _users_own(name)
        return name
    require_choice("the controller", name.lower(), names)
    return name.lower()


def rate_adapter(name: str, able: Capabilities) -> RateAdapter:
    """The rate adaptation of ``mobirate``, ``blink`` or ``full``."""
    if name == "blink":
        return Blink(able, shipped_signatures())
    return MobiRate(able) if name == "mobirate" else FixedRate(able.rates[0])


def _users_own(reference: str) -> Any:
    return load_class(reference, ["capabilities"], ["decide(goal)", "observe(observation)"])
