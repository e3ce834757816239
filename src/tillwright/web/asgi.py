"""What every layer needs to know about a request's path and the ASGI interface."""

import re
from typing import Any
from urllib.parse import unquote

ASGI = Any
# Routing sees decoded paths, so a slash inside a SKU travels as this character, which no SKU holds.
SLASH = "\x1f"
_ESCAPED_SLASH = re.compile("%2[fF]")


def local_path(scope: dict[str, Any]) -> str:
    """The path below wherever the app is mounted."""
    return str(scope["path"]).removeprefix(scope.get("root_path", ""))


def keep_escaped_slashes(scope: dict[str, Any]) -> None:
    raw = (scope.get("raw_path") or b"").decode("latin-1")
    for segment in raw.split("/") if "%" in raw else ():
        if _ESCAPED_SLASH.search(segment):
            scope["path"] = scope["path"].replace(f"/{unquote(segment)}", f"/{unquote(segment).replace('/', SLASH)}")
