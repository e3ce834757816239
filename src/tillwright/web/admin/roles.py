"""Which permission each page needs. The same rule guards every route and hides what would be refused."""

from tillwright.staff.members import Role
from tillwright.staff.permissions import Permission, allows

_MANAGING = ("/admin/keys", "/admin/webhooks", "/admin/staff", "/admin/settings", "/admin/customers/erase")
_DOWNLOADS = ("/admin/exports", "/admin/customers/data", "/admin/customers/export", "/admin/promotions/download")
_PERSONAL = ("/admin/sign-out", "/admin/password")


def may(role: Role, path: str, *, change: bool = False) -> bool:
    return path in _PERSONAL or allows(role, _needed(path, change))


def _needed(path: str, change: bool) -> Permission:
    if path.startswith(_MANAGING):
        return "manage"
    if path.startswith(_DOWNLOADS):
        return "download"
    return "change" if change else "view"
