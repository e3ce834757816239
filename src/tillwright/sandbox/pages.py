"""The hosted pages' look and headers."""

from functools import cache
from typing import TYPE_CHECKING

from tillwright.sandbox.wire import Reply

if TYPE_CHECKING:
    from jinja2 import Environment

_HTML = "text/html; charset=utf-8"
_HEADERS = (
    ("cache-control", "no-store"),
    ("content-security-policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
)
NOT_ALLOWED = Reply(405, "", (("allow", "GET, HEAD, POST"),), _HTML)


def render(template: str, code: int, /, **view: object) -> Reply:
    return Reply(code, _environment().get_template(template).render(view), _HEADERS, _HTML)


def redirect(url: str) -> Reply:
    return Reply(303, "", (("location", url), *_HEADERS), _HTML)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader  # here, to keep it out of start-up

    return Environment(loader=PackageLoader(__package__, "templates"), autoescape=True)
