"""Who can get in: staff and API keys."""

from tillwright.errors import NotFound
from tillwright.runtime.validation import Checker
from tillwright.values.fields import Password
from tillwright.web.admin.blocks import Badge, Do, Go, Link, Table, at
from tillwright.web.admin.fields import Section, choice, needed, password
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, everything, form_page, view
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


def staff_list(office: Office) -> Reply:
    rows = [
        (Link(member.email, at("/admin/staff/edit", id=member.id)), Badge(member.role), office.when(member.created_at))
        for member in office.shop.staff.list()
    ]
    add = [Go("Add member", "/admin/staff/new", "primary")]
    return office.page("Staff", Table(["Email", "Role", "Added"], rows), actions=add, lead=_ROLES)


def new_member(office: Office) -> Reply:
    def save(values: Values) -> Done:
        return Done("/admin/staff", f"{office.shop.staff.add(**values).email} can now sign in.")

    parts = [needed("email", "Email"), password("password", "Password", "8 characters or more"), _ROLE]
    return office.form("New member", Form(Section("", parts, _ROLES), button="Add member"), save, back=_STAFF)


def edit_member(office: Office) -> Reply:
    member = next((member for member in office.shop.staff.list() if member.id == office.key), None)
    if member is None:
        raise NotFound("There is no such member of staff.")

    def save(changes: Values) -> Done:
        if new_password := changes.get("password"):
            Checker(Password, "password").check(new_password)  # first, so that a refusal changes nothing
        if "role" in changes:
            office.shop.staff.set_role(office.key, changes["role"])
        if new_password:
            office.shop.staff.set_password(office.key, new_password)
        return Done("/admin" if office.key == office.member.id else "/admin/staff")

    parts = [_ROLE, password("password", "New password", "Setting one signs them out", required=False)]
    remove = [Do("Remove", at("/admin/staff/remove", id=member.id), "danger", "They are signed out at once.")]
    return office.form(member.email, Form(Section("", parts, _ROLES), record=member), save, back=_STAFF, actions=remove)


def remove_member(office: Office) -> Reply:
    office.shop.staff.remove(office.key)
    return Done("/admin/staff", "Removed.")


def keys(office: Office) -> Reply:
    def save(values: Values) -> Done:
        return Done("/admin/keys", "This API key will not be shown again.", office.shop.keys.create(**values).key)

    rows = [
        (
            Link(key.name, None, f"Ends in {key.ends_with}"),
            _SCOPE.choices[key.scope],
            office.when(key.created_at),
            Do("Revoke", at("/admin/keys/revoke", id=key.id), "danger", "Whatever uses it stops working at once."),
        )
        for key in everything(office.shop.keys.list)
    ]
    form = Form(Section("New key", [needed("name", "Name", "What will use it"), _SCOPE]), button="Create key")
    return office.form("API keys", form, save, Table(["Key", "Access", "Created", ""], rows, "No keys yet.", "Keys"))


def revoke_key(office: Office) -> Reply:
    office.shop.keys.revoke(office.key)
    return Done("/admin/keys", "Revoked.")


ROUTES = (
    *view("/admin/staff", staff_list),
    *form_page("/admin/staff/new", new_member, "heavy"),
    *form_page("/admin/staff/edit", edit_member, "heavy"),
    *action("/admin/staff/remove", remove_member),
    *form_page("/admin/keys", keys),
    *action("/admin/keys/revoke", revoke_key),
)
