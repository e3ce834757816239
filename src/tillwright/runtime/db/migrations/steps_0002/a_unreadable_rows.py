"""Repairing rows that could not be read.

Format 0001 tidied values after checking them, which could leave one blank or too long.
"""

from typing import Any

from tillwright.runtime.db.migrations.steps import report, rewrite_json

_LONGEST, _LONGEST_CODE = 255, 64
# An area with no cities or postcodes covers its whole country. These match no address, and survive an edit.
_NOWHERE = {"cities": "(LEFT BLANK)", "postcodes": "LEFTBLANK"}


def before() -> None:
    rewrite_json("tax_rates", "id", "spec", lambda rate: _repaired(rate, f"The tax rate {rate['name']}"))
    rewrite_json("shipping_methods", "code", "spec", _with_zone_repaired)
    rewrite_json("promotions", "id", "spec", _without_long_code)


def _with_zone_repaired(method: dict[str, Any]) -> dict[str, Any]:
    return method | {"zone": [_repaired(area, f"The shipping method {method['name']}") for area in method["zone"]]}


def _without_long_code(promotion: dict[str, Any]) -> dict[str, Any]:
    """The code goes on working, since it has a row of its own among the promotion's codes."""
    return promotion | {"code": None} if len(promotion["code"] or "") > _LONGEST_CODE else promotion


def _repaired(area: dict[str, Any], whose: str) -> dict[str, Any]:
    names = {part: [name[:_LONGEST] for name in area[part] if name] for part in _NOWHERE}
    for part, nowhere in _NOWHERE.items():
        if area[part] and not names[part]:
            names[part] = [nowhere]
            report(f"  {whose} has only blank {part} in {area['country']}. They now read {nowhere}, and match nothing.")
    return area | names | {"region": area["region"][:_LONGEST] if area["region"] else None}
