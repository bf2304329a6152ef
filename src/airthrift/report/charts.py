"""Matplotlib figures as inline SVG, in the reports' style."""

import io
import warnings
from collections.abc import Callable

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

_STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "airthrift",
    "text.parse_math": False,  # a "$" in a user's label stays text
}


def chart(draw: Callable[[Figure], None], width_in: float = 9.0, height_in: float = 3.6) -> Markup:
    """Call ``draw`` on a new figure and return it as SVG that a template can embed."""
    text = io.StringIO()
    with matplotlib.style.context(["petroff10", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, so a glyph that Matplotlib's own font lacks does no harm.
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        draw(figure)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    svg = text.getvalue()
    return Markup(svg[svg.index("<svg") :])
