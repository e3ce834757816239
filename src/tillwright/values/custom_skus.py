"""The SKU that stands in for a draft's custom line, which has none of its own."""

import re


def custom_sku(number: int) -> str:
    return f"custom~{number}"


def is_custom(sku: str) -> bool:
    return re.fullmatch(r"custom~[0-9]+", sku) is not None


def shown_sku(sku: str) -> str:
    """Nothing for a custom line, since the stand-in means nothing to a reader."""
    return "" if is_custom(sku) else sku
