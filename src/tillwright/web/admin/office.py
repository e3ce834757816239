"""A request from a member of staff. Every page goes through `_admit`, which checks the session and the role."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, TypeVar

from litestar import Response
from litestar.datastructures import UploadFile
from litestar.response import Stream

from tillwright.errors import NotSignedIn, Refusal
from tillwright.payments import registry
from tillwright.profile import Profile
from tillwright.runtime.paging import Page
from tillwright.shop import Shop
from tillwright.staff.members import Member
from tillwright.staff.permissions import allows
from tillwright.transfer.imports.files import MAX_BYTES
from tillwright.values.dates import format_day, format_moment
from tillwright.values.money import format_money
from tillwright.web import problems
from tillwright.web.admin import roles
from tillwright.web.admin.blocks import Card, Go, Table, at
from tillwright.web.admin.forms import Form, Values, digest, tidy
from tillwright.web.admin.submissions import Done, once
from tillwright.web.pages import Route, Visit
from tillwright.web.site import Pool

T = TypeVar("T")
SESSION = "tillwright_staff"
MAX_FORM_BYTES = 8 * 2**20
MAX_UPLOAD_BYTES = MAX_BYTES + MAX_FORM_BYTES
Reply = Response[Any] | Done
Screen = Callable[["Office"], Reply]


@dataclass
class Office:
    visit: Visit
    route: str
    member: Member
    shop: Shop  # records this member against whatever is done

    @cached_property
    def profile(self) -> Profile:
        return self.shop.profile.get()

    @property
    def key(self) -> str:
        """Which record the page is about."""
        return self.visit.path("id") if "id" in self.visit.request.path_params else self.visit.query("id")

    @property
    def cursor(self) -> str | None:
        return self.visit.query("cursor") or None

    @cached_property
    def typed(self) -> dict[str, str] | None:
        """The posted text by name. A file gives its name, and a repeated name a line for each value."""
        if self.visit.request.method != "POST":
            return None
        typed: dict[str, str] = {}
        for name, value in self.visit.form.multi_items():
            text = value.filename if isinstance(value, UploadFile) else value
            text = text if name.endswith("password") else tidy(text)
            typed[name] = f"{typed[name]}\n{text}" if name in typed else text
        return typed

    @property
    def came_from(self) -> str:
        home, (_, found, rest) = (
            self.visit.url("/admin"),
            self.visit.request.headers.get("referer", "").partition("/admin/"),
        )
        return f"{home}/{rest}" if found else home

    def may(self, path: str, change: bool = False) -> bool:
        return roles.may(self.member.role, path, change=change)

    def money(self, amount: int, currency: str) -> str:
        return format_money(amount, currency, self.profile.locale)

    def provider(self, method: str) -> str:
        return registry.label(self.shop.ctx, method)

    def when(self, moment: datetime) -> str:
        return format_moment(moment, self.profile.zone())

    def day(self, day: date) -> str:
        return format_day(day)

    def prices(self, amounts: dict[str, int]) -> str:
        return " · ".join(self.money(amount, currency) for currency, amount in amounts.items())

    def later_page(self, cursor: str) -> str:
        return at("", **{**self.visit.request.query_params, "cursor": cursor})

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response[Any]:
        usual = {"office": self, "back": None, "actions": (), "badges": (), "lead": ""}
        return self.visit.render(template, status, **usual | context)

    def page(self, title: str, *main: object, status: int = 200, **context: Any) -> Response[Any]:
        """Takes `side` blocks, `filters`, `actions`, `badges`, a `lead` sentence and a `back` link."""
        return self.render("page.html", status, title=title, main=main, **{"side": (), "filters": None} | context)

    def filter(self, form: Form) -> Values:
        form.bind({name: self.visit.query(name) for name in self.visit.request.query_params})
        return form.read()

    def form(
        self, title: str, form: Form, save: Callable[[Values], Reply | None], *below: object, **context: Any
    ) -> Reply:
        """Shows the form, or saves it. It is shown again, as typed, after a refusal or if `save` returns None."""
        files: dict[str, list[bytes]] = {}
        for name, value in self.visit.form.multi_items():
            if isinstance(value, UploadFile):
                files.setdefault(name, []).append(value.file.read())
        form.bind(self.typed, self._currencies(), files)
        status = 200
        if self.typed is not None and "_more" not in self.typed:
            try:
                if reply := save(form.read()):
                    return reply
            except Refusal as refusal:
                form.refuse(refusal)
                status = problems.status_of(refusal)
        return self.page(title, form, *below, status=status, **context)

    def confirmed(self, form: Form, values: Values, preview: Table | Card) -> bool:
        """Whether staff have seen this very preview of these very values. If not, the form now shows it."""
        form.confirmation = digest(values, repr(preview))
        if self.visit.text("_confirm") == form.confirmation:
            return True
        form.preview = preview
        return False

    def _currencies(self) -> list[str]:
        """The shop's own, and those it ships in."""
        methods = self.shop.shipping_methods.list().items
        return [self.profile.currency, *sorted({currency for method in methods for currency in method.prices})]


def everything(list_page: Callable[..., Page[T]]) -> Iterator[T]:
    page = list_page(limit=250)
    yield from page.items
    while page.next_cursor:
        page = list_page(limit=250, cursor=page.next_cursor)
        yield from page.items


def download(office: Office, name: str, media_type: str, content: Iterable[bytes]) -> Response[Any]:
    headers = {"content-disposition": f'attachment; filename="{name}"', "cache-control": "no-store"}
    return Stream(office.visit.site.stream(iter(content)), media_type=media_type, headers=headers)


def foreign_page(html: str) -> Response[Any]:
    """A whole page made elsewhere, such as an invoice or an email. No script in it can run."""
    policy = "default-src 'none'; img-src * data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    headers = {"content-security-policy": policy, "cache-control": "no-store", "referrer-policy": "same-origin"}
    return Response(html, media_type="text/html", headers=headers)


def view(path: str, screen: Screen, pool: Pool = "quick") -> Sequence[Route]:
    return [Route("GET", path, partial(_admit, path, screen), pool)]


def action(path: str, screen: Screen, pool: Pool = "provider", *, files: bool = False) -> Sequence[Route]:
    """On the wide pool by default, since it may wait for a payment provider or for its own double."""
    most = MAX_UPLOAD_BYTES if files else MAX_FORM_BYTES
    # Admitted twice: before the body is read, so that a stranger's upload costs nothing, and again to act on it.
    return [Route("POST", path, partial(_admit, path, screen), pool, most, turn_away=partial(_turn_away, path))]


def form_page(path: str, screen: Screen, pool: Pool = "provider", *, files: bool = False) -> Sequence[Route]:
    return [*view(path, screen), *action(path, screen, pool, files=files)]


def _seat(route: str, visit: Visit) -> Office | Response[Any]:
    """The office for someone who may use this route, and for anyone else the answer."""
    request, posted = visit.request, visit.request.method == "POST"
    try:
        member = visit.site.shop.staff.authenticate(request.cookies.get(SESSION, ""))
    except NotSignedIn:
        wanted = at(route.replace("{id:str}", request.path_params.get("id", "")), **request.query_params)
        return visit.redirect(at("/admin/sign-in", next=None if posted or route == "/admin" else wanted))
    shop = visit.site.acting_as(member.email, read_only=not allows(member.role, "change"))
    office = Office(visit, route, member, shop)
    if not office.may(route, posted):
        return office.render("refused.html", 403, message="Your role does not allow this. Ask an owner of the shop.")
    return office


def _turn_away(route: str, visit: Visit) -> Response[Any] | None:
    found = _seat(route, visit)
    return None if isinstance(found, Office) else found


def _admit(route: str, screen: Screen, visit: Visit) -> Response[Any]:
    office = _seat(route, visit)
    if not isinstance(office, Office):
        return office
    token, posted = visit.request.cookies[SESSION], visit.request.method == "POST"
    try:
        submission = (token, route, office.key, visit.once, office.typed)
        reply = once(office.shop.ctx, submission, lambda: screen(office)) if posted else screen(office)
    except Refusal as refusal:
        return office.render("refused.html", problems.status_of(refusal), message=refusal.message)
    if not isinstance(reply, Done):
        return reply
    if reply.secret:
        onward = [Go("Continue", reply.path, "primary")]
        return office.page("Copy this now", Card("", reply.notice, verbatim=reply.secret, actions=onward))
    return visit.redirect(reply.path, reply.notice, reply.tone)
