"""Why a price, area or rule could never apply."""

from collections.abc import Hashable
from typing import NamedTuple


class Unusable(NamedTuple):
    field: str
    reason: str
    about: tuple[Hashable, ...] = ()  # for a price: its currency, its least quantity or group, and its amount
