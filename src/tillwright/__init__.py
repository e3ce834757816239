"""Tillwright: a cart, checkout and order engine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tillwright.runtime.settings import Settings
    from tillwright.shop import Shop
    from tillwright.web.app import create_app

__all__ = ["Settings", "Shop", "create_app"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `tillwright --help` pays for neither SQL nor HTTP.
    homes = {"Settings": "runtime.settings", "Shop": "shop", "create_app": "web.app"}
    if name not in homes:
        raise AttributeError(name)
    return getattr(import_module(f"tillwright.{homes[name]}"), name)
