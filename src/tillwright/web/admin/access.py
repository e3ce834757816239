"""Who can get in: staff and API keys."""

from tillwright.errors import NotFound
from tillwright.fields import Password
from tillwright.validation import Checker
from tillwright.web.admin.blocks import Badge, Do, Go, Link, Table, at
from tillwright.web.admin.desk import Desk, Reply, action, everything, form_page, view
from tillwright.web.admin.fields import Section, choice, needed, password
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.submissions import Done

_STAFF = Link("Staff", "/admin/staff")
_ROLE = choice("role", "Role", {"staff": "Staff", "read_only": "Read-only", "owner": "Owner"})
_ROLES = (
    "An owner can do everything. Staff cannot touch keys, webhooks, staff, settings or erasure. "
    "Read-only members can change nothing."
)
_SCOPE = choice(
    "scope",
    "Access",
    {
        "admin": "Read and change",
        "read": "Read only",
        "metrics": "Metrics only",
        "storefront": "Storefront server only",
    },
    "Read and change can do all that an owner can. Read only sees what read-only staff see.",
)


def staff_list(desk: Desk) -> Reply:
    rows = [
        (Link(member.email, at("/admin/staff/edit", id=member.id)), Badge(member.role), desk.when(member.created_at))
        for member in desk.shop.staff.list()
    ]
    add = [Go("Add member", "/admin/staff/new", "primary")]
    return desk.page("Staff", Table(["Email", "Role", "Added"], rows), actions=add, lead=_ROLES)


def new_member(desk: Desk) -> Reply:
    def save(values: Values) -> Done:
        return Done("/admin/staff", f"{desk.shop.staff.add(**values).email} can now sign in.")

    parts = [needed("email", "Email"), password("password", "Password", "8 characters or more"), _ROLE]
    return desk.form("New member", Form(Section("", parts, _ROLES), button="Add member"), save, back=_STAFF)


def edit_member(desk: Desk) -> Reply:
    member = next((member for member in desk.shop.staff.list() if member.id == desk.key), None)
    if member is None:
        raise NotFound("There is no such member of staff.")

    def save(changes: Values) -> Done:
        if new_password := changes.get("password"):
            Checker(Password, "password").check(new_password)  # first, so that a refusal changes nothing
        if "role" in changes:
            desk.shop.staff.set_role(desk.key, changes["role"])
        if new_password:
            desk.shop.staff.set_password(desk.key, new_password)
        return Done("/admin" if desk.key == desk.member.id else "/admin/staff")

    parts = [_ROLE, password("password", "New password", "Setting one signs them out", required=False)]
    remove = [Do("Remove", at("/admin/staff/remove", id=member.id), "danger", "They are signed out at once.")]
    return desk.form(member.email, Form(Section("", parts, _ROLES), record=member), save, back=_STAFF, actions=remove)


def remove_member(desk: Desk) -> Reply:
    desk.shop.staff.remove(desk.key)
    return Done("/admin/staff", "Removed.")


def keys(desk: Desk) -> Reply:
    def save(values: Values) -> Done:
        return Done("/admin/keys", "This API key will not be shown again.", desk.shop.keys.create(**values).key)

    rows = [
        (
            Link(key.name, None, f"Ends in {key.ends_with}"),
            _SCOPE.choices[key.scope],
            desk.when(key.created_at),
            Do("Revoke", at("/admin/keys/revoke", id=key.id), "danger", "Whatever uses it stops working at once."),
        )
        for key in everything(desk.shop.keys.list)
    ]
    form = Form(Section("New key", [needed("name", "Name", "What will use it"), _SCOPE]), button="Create key")
    return desk.form("API keys", form, save, Table(["Key", "Access", "Created", ""], rows, "No keys yet.", "Keys"))


def revoke_key(desk: Desk) -> Reply:
    desk.shop.keys.revoke(desk.key)
    return Done("/admin/keys", "Revoked.")


ROUTES = (
    *view("/admin/staff", staff_list),
    *form_page("/admin/staff/new", new_member, "heavy"),
    *form_page("/admin/staff/edit", edit_member, "heavy"),
    *action("/admin/staff/remove", remove_member),
    *form_page("/admin/keys", keys),
    *action("/admin/keys/revoke", revoke_key),
)
