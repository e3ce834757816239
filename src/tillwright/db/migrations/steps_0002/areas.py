"""Repairing tax rates and shipping zones that could not be read.

Format 0001 tidied their places after checking them, which could leave one blank or too long.
"""

from typing import Any

from tillwright.db.migrations.steps import rewrite_json

_LONGEST = 255


def before() -> None:
    rewrite_json("tax_rates", "id", "spec", _repaired)
    rewrite_json("shipping_methods", "code", "spec", lambda spec: spec | {"zone": list(map(_repaired, spec["zone"]))})


def _repaired(area: dict[str, Any]) -> dict[str, Any]:
    names = {part: [name[:_LONGEST] for name in area[part] if name] for part in ("postcodes", "cities")}
    return area | names | {"region": area["region"][:_LONGEST] if area["region"] else None}
