"""What each role and each scope of API key may do. The back office and the API both ask here."""

from typing import Literal, get_args

from tillwright.staff.keys import Scope
from tillwright.staff.members import Role

Permission = Literal[
    "view",  # orders, catalog, customers and activity
    "download",  # exports, a person's data and unused codes
    "change",  # orders, catalog, stock, promotions, shipping, tax and customers
    "manage",  # staff, keys, webhooks, settings and erasure, even to look
    "metrics",
    "pass_on_addresses",  # say which shopper a request is for
]

_READ_ONLY = frozenset[Permission]({"view", "metrics"})
_EVERYTHING = frozenset[Permission](get_args(Permission))
_GRANTED: dict[Role | Scope, frozenset[Permission]] = {
    "owner": _EVERYTHING,
    "staff": _READ_ONLY | {"download", "change"},
    "read_only": _READ_ONLY,
    "admin": _EVERYTHING,
    "read": _READ_ONLY,
    "metrics": frozenset({"metrics"}),
    "storefront": frozenset({"pass_on_addresses"}),
}


def allows(holder: Role | Scope, permission: Permission) -> bool:
    return permission in _GRANTED[holder]
