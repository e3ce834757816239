"""Repairing rows that could not be read.

Format 0001 tidied values after checking them, which could leave one blank or too long.
"""

from typing import Any

from tillwright.runtime.db.migrations.steps import rewrite_json

_LONGEST, _LONGEST_CODE = 255, 64


def before() -> None:
    rewrite_json("tax_rates", "id", "spec", _repaired)
    rewrite_json("shipping_methods", "code", "spec", lambda spec: spec | {"zone": list(map(_repaired, spec["zone"]))})
    rewrite_json("promotions", "id", "spec", _without_long_code)


def _without_long_code(promotion: dict[str, Any]) -> dict[str, Any]:
    """The code goes on working, since it has a row of its own among the promotion's codes."""
    return promotion | {"code": None} if len(promotion["code"] or "") > _LONGEST_CODE else promotion


def _repaired(area: dict[str, Any]) -> dict[str, Any]:
    names = {part: [name[:_LONGEST] for name in area[part] if name] for part in ("postcodes", "cities")}
    return area | names | {"region": area["region"][:_LONGEST] if area["region"] else None}
