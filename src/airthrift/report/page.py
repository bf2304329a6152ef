"""One self-contained HTML page from a template. Everything passed in is escaped."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("airthrift.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(template: str, **context: object) -> str:
    """Fill a template of ``report/templates``, which extends ``page.html``."""
    return _TEMPLATES.get_template(template).render(**context)
