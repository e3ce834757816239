"""The list, create, edit and delete pages that most kinds of record have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tillwright.catalog.search import slugify
from tillwright.web.admin.blocks import Action, Do, Go, Link, Table, at
from tillwright.web.admin.fields import Section, optional
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.submissions import Done
from tillwright.web.pages import Route

Layout = Mapping[str, Sequence[Any]]  # blocks `below` the form or at its `side`, and more `actions`


@dataclass(frozen=True, kw_only=True)
class ListPages:
    path: str
    title: str
    noun: str
    group: str  # of `Shop`
    sections: Callable[[Office, bool], Sequence[Section]]  # given whether the record is new
    heads: Sequence[str]
    row: Callable[[Office, Any], Sequence[Any]]  # the cells after its name
    key: str = "id"  # any other is made from the name, if left empty
    name: str = "name"
    start: Callable[[Office], Values] = lambda office: {"active": True}
    lead: str = ""
    search: str = ""
    deleting: str = ""  # the warning; with none it cannot be deleted
    actions: Sequence[Action] = ()
    around: Callable[[Office, Any], Layout] = lambda office, record: {}
    saved: Callable[[Any, Any], str] = lambda before, after: "Saved."
    find: Callable[[Office], Any] | None = None  # where the group has no `get`

    def routes(self) -> list[Route]:
        return [
            *view(self.path, self.listing),
            *form_page(f"{self.path}/new", self.create),
            *form_page(f"{self.path}/edit", self.edit),
            *(action(f"{self.path}/delete", self.delete) if self.deleting else ()),
        ]

    def listing(self, office: Office) -> Reply:
        filters = Form(Section("", [optional("q", self.search, blank="")])) if self.search else None
        found = self._of(office).list(**office.filter(filters) if filters else {}, cursor=office.cursor, limit=50)
        rows = [(Link(getattr(r, self.name), self._page_of(r)), *self.row(office, r)) for r in found.items]
        table = Table(self.heads, rows, f"No {self.noun}s found.", cursor=found.next_cursor)
        actions = [*self.actions, Go(f"Add {self.noun}", f"{self.path}/new", "primary")]
        return office.page(self.title, table, filters=filters, actions=actions, lead=self.lead)

    def create(self, office: Office) -> Reply:
        def save(values: Values) -> Done:
            if self.key != "id" and not values[self.key]:
                values[self.key] = slugify(values[self.name])[:60]
            made = self._of(office).create(values)
            if secret := getattr(made, "secret", ""):
                return Done(self._page_of(made), "This signing secret will not be shown again.", secret)
            return Done(self._page_of(made), f"Added the {self.noun}.")

        form = Form(*self.sections(office, True), start=self.start(office), button=f"Add {self.noun}")
        return office.form(f"New {self.noun}", form, save, back=Link(self.title, self.path))

    def edit(self, office: Office) -> Reply:
        record = self.find(office) if self.find else self._of(office).get(office.key)

        def save(changes: Values) -> Done:
            after = self._of(office).update(office.key, changes)
            return Done(self._page_of(after), self.saved(record, after))

        layout = self.around(office, record)
        actions = [*layout.get("actions", ())]
        if self.deleting:
            actions.append(Do("Delete", at(f"{self.path}/delete", id=office.key), "danger", self.deleting))
        form, back = Form(*self.sections(office, False), record=record), Link(self.title, self.path)
        below, side = layout.get("below", ()), layout.get("side", ())
        return office.form(getattr(record, self.name), form, save, *below, back=back, side=side, actions=actions)

    def delete(self, office: Office) -> Reply:
        self._of(office).delete(office.key)
        return Done(self.path, f"Deleted the {self.noun}.")

    def _of(self, office: Office) -> Any:
        return getattr(office.shop, self.group)

    def _page_of(self, record: Any) -> str:
        return at(f"{self.path}/edit", id=getattr(record, self.key))
