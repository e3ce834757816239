"""Signing in and out, and changing one's own password."""

import re
from typing import Any

from litestar import Response

from tillwright.errors import InvalidInput, NotSignedIn, Refusal
from tillwright.staff.members import SESSION_LIFETIME
from tillwright.web import problems
from tillwright.web.admin.fields import Section, password
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import SESSION, Office, Reply, action, form_page
from tillwright.web.admin.submissions import Done
from tillwright.web.pages import Route, Visit

_OWN_PAGE = re.compile(r"/admin/[\w/?&=%.+~-]*", re.ASCII)


def sign_in(visit: Visit) -> Response[Any]:
    shop, error, status = visit.site.shop, "", 200
    if visit.request.method == "POST":
        try:
            typed = str(visit.form.get("password", ""))
            token = shop.staff.sign_in(visit.text("email"), typed, client=visit.site.client(visit.request))
        except Refusal as refusal:
            error, status = refusal.message, problems.status_of(refusal)
        else:
            visit.set_cookie(SESSION, token, int(SESSION_LIFETIME.total_seconds()))
            return visit.redirect(visit.query("next") if _OWN_PAGE.fullmatch(visit.query("next")) else "/admin")
    known = {"name": shop.profile.get().name, "has_staff": bool(shop.staff.list()), "email": visit.text("email")}
    return visit.render("sign_in.html", status, error=error, **known)


def sign_out(office: Office) -> Reply:
    office.shop.staff.sign_out(office.visit.request.cookies[SESSION])
    office.visit.set_cookie(SESSION, None)
    return Done("/admin/sign-in", "You are signed out.")


def change_password(office: Office) -> Reply:
    def save(values: Values) -> Done:
        staff, client = office.shop.staff, office.visit.site.client(office.visit.request)
        try:
            staff.sign_in(office.member.email, values["old_password"], client=client)
        except NotSignedIn:
            raise InvalidInput("That is not your password.", field="old_password") from None
        staff.set_password(office.member.id, values["password"])
        return Done("/admin/sign-in", "Your password is changed. Sign in with the new one.")

    parts = [password("old_password", "Current password"), password("password", "New password", "8 characters or more")]
    return office.form("Your password", Form(Section("", parts), button="Change password"), save)


ROUTES = (
    Route("GET", "/admin/sign-in", sign_in),
    Route("POST", "/admin/sign-in", sign_in, "heavy"),
    *action("/admin/sign-out", sign_out),
    *form_page("/admin/password", change_password, "heavy"),
)
