"""Stripe's form encoding: `a[b][0][c]=1` is a nested value."""

import re
from urllib.parse import unquote_plus

from tillwright.sandbox.stripe.errors import ParameterError
from tillwright.sandbox.wire import Json

_NAME = re.compile(r"[^\[\]]+(?:\[[^\[\]]*\]){0,8}")


def decode(encoded: bytes) -> Json:
    """Nested dicts of strings. An array comes out keyed by index; only its parameter's shape can tell."""
    tree: Json = {}
    for name, value in _pairs(encoded):
        if not _NAME.fullmatch(name):
            raise ParameterError(f"Invalid parameter name: {name}", param=name)
        *parents, leaf = name.replace("]", "").split("[")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
            if not isinstance(branch, dict):
                raise ParameterError(f"Invalid object: {name}", param=name)
        branch[leaf or str(len(branch))] = value
    return tree


def _pairs(encoded: bytes) -> list[tuple[str, str]]:
    try:
        fields = [field.partition("=") for field in encoded.decode().split("&") if field]
        return [
            (unquote_plus(name, errors="strict"), unquote_plus(value, errors="strict")) for name, _, value in fields
        ]
    except UnicodeDecodeError:
        raise ParameterError("Invalid request: parameters must be encoded as UTF-8.") from None
