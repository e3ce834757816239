"""A draft's page. It is one form, so that whichever button is pressed, nothing typed is lost."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from msgspec import structs

from tillwright.carts.details import ShippingOption
from tillwright.carts.views import CartLine
from tillwright.drafts import manage
from tillwright.drafts.contents import DraftLine
from tillwright.drafts.views import Draft
from tillwright.errors import Conflict, InvalidInput, NotFound, Refusal
from tillwright.values.amounts import parse_amount
from tillwright.values.fields import MAX_QUANTITY
from tillwright.web import problems
from tillwright.web.admin import names, product_finder
from tillwright.web.admin.blocks import Badge, Card, Do, Link, at
from tillwright.web.admin.fields import (
    ADDRESS,
    Field,
    Group,
    Part,
    Section,
    amount,
    check,
    choice,
    needed,
    optional,
    percent,
    prose,
    whole,
)
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, Screen
from tillwright.web.admin.submissions import Done

ROOT = "/admin/drafts"
DRAFTS = Link("Drafts", ROOT)
_STALE = "This draft was changed after you opened it, so nothing was saved. This is how it is now."


def page_of(draft: Draft, **query: str) -> str:
    return at(f"{ROOT}/edit", id=draft.id, **query)


def on_open_draft(screen: Callable[[Office, Draft], Reply]) -> Screen:
    """Leads on from a page whose draft has meanwhile been ordered or deleted, and says so."""

    def guarded(office: Office) -> Reply:
        undone = ", so nothing was changed" if office.typed is not None else ""
        try:
            draft = office.shop.drafts.get(office.key)
            if (order_id := draft.order_id) is None:
                return screen(office, draft)
        except NotFound:
            if not manage.was_deleted(office.shop.ctx, office.key):
                raise
            return Done(ROOT, f"That draft has been deleted{undone}.", tone="caution")
        except Conflict as refusal:
            if refusal.code != "already_paid":
                raise
            order_id = refusal.fields["order_id"]
        return Done(f"/admin/orders/{order_id}", f"That draft has become this order{undone}.", tone="caution")

    return guarded


def submit(office: Office, form: Form, save: Callable[[Values], Done], template: str, **context: Any) -> Reply:
    """As `Office.form`, with a template of its own."""
    form.bind(office.typed)
    status = 200
    if office.typed is not None:
        try:
            return save(form.read())
        except Refusal as refusal:
            if refusal.code == "already_paid":
                raise
            form.refuse(refusal)
            status = problems.status_of(refusal)
    return office.render(template, status, form=form, **context)


def edit(office: Office, draft: Draft) -> Reply:
    visit, options = office.visit, manage.shipping_methods(office.shop.ctx, draft.id)
    if office.typed is not None and visit.text("_version") != draft.version:
        return Done(page_of(draft), _STALE, tone="caution")

    def save(values: Values) -> Done:
        if "delivery.shipping_method" not in visit.form:  # nothing could be shipped when the page was shown
            values.pop("delivery", None)
        changes = _changes(draft, values, options, _added(office, draft))
        try:
            after = office.shop.drafts.update(draft.id, changes | {"expected_version": draft.version})
        except Conflict as refusal:
            if refusal.code != "draft_changed":
                raise
            return Done(page_of(draft), _STALE, tone="caution")
        notice = "Saved." if changes else ""
        if draft.checkout_id and not after.checkout_id:
            notice += " The payment page that was open for it has been closed."
        if (then := visit.text("_then")) in ("send", "place", "customer"):
            return Done(at(f"{ROOT}/{then}", id=draft.id), notice)
        q = "" if visit.text("_add") else visit.text("q")
        return Done(page_of(draft, q=q), notice or ("" if q else "Nothing was changed."))

    q = (visit.query("q") if office.typed is None else visit.text("q"))[:255]
    delete = Do("Delete", at(f"{ROOT}/delete", id=draft.id), "danger", "Its link can then no longer be paid.")
    return submit(
        office,
        Form(*_sections(office, draft, options), record=_record(draft)),
        save,
        "draft.html",
        title=f"Draft for {draft.name or draft.email}" if draft.email else "Draft",
        back=DRAFTS,
        badges=badges(draft),
        actions=[delete],
        draft=draft,
        q=q,
        found=product_finder.find(office, q) if q else None,
        finder=product_finder,
        problem_of=problem_of,
        lacking=lacking(draft),
        totals=totals(office, draft),
        customer=draft.customer_id and Link("Their account", at("/admin/customers/edit", id=draft.customer_id)),
    )


def _record(draft: Draft) -> Values:
    delivery = {name: getattr(draft, name) for name in ("shipping_method", "pickup_point", "shipping_price")}
    return structs.asdict(draft) | {
        "lines": {str(n): line for n, line in enumerate(draft.given_lines)},
        "delivery": delivery,
    }


def _sections(office: Office, draft: Draft, options: list[ShippingOption]) -> list[Section]:
    def price(name: str, label: str, hint: str = "") -> Field:
        return amount(name, label, draft.currency, hint)

    quantity = whole("quantity", "Quantity")
    lines = [
        Group(
            str(n),
            line.title,
            [
                quantity,
                replace(price("unit_price", "Price"), required=given.sku is None),
                check("remove", "Remove"),
            ],
        )
        for n, (line, given) in enumerate(zip(draft.lines, draft.given_lines, strict=True))
    ]
    classes = {"": "standard"} | {name: name for name in names.tax_classes(office) if name != "standard"}
    custom = [
        needed("title", "What it is"),
        replace(price("unit_price", "Price of one"), required=True),
        replace(quantity, blank=1),
        replace(choice("tax_class", "Tax class", classes), blank="standard"),
        check("requires_shipping", "It has to be shipped"),
    ]
    discount = [
        percent("percent", "Percent"),
        price("amount", "Or an amount"),
        Field("label", "Shown as", blank="Discount"),
    ]
    who: list[Part] = [optional("email", "Email"), optional("name", "Name", "If there is no address")]
    if credit := _store_credit(office, draft):
        who.append(check("use_store_credit", f"Use their store credit of {office.money(credit, draft.currency)}"))
    elif draft.use_store_credit:
        who.append(check("use_store_credit", "Use their store credit"))
    return [
        Section("Items", [Group("lines", "", lines)]),
        Section("Add a custom line", [Group("custom", "", custom)], "For something that is not in the catalog.", True),
        Section("Discount", [Group("discount", "", discount)], "Off the goods. A draft takes no promotion.", True),
        Section("Contact", who),
        Section(
            "Delivery",
            [*_delivery(office, draft, options), Group("shipping_address", "Address", ADDRESS)],
            "Whatever you leave empty, they give when they open the link.",
        ),
        Section("Billing address", [Group("billing_address", "", ADDRESS)], folded=True),
        Section("Note", [prose("note", "Note on the order", "They see it too", blank=None)], folded=True),
    ]


def _delivery(office: Office, draft: Draft, options: list[ShippingOption]) -> list[Part]:
    if not (options or draft.requires_shipping):
        return []
    # All are offered, since the address may be changed at the same time.
    methods = {each.code: each.name for each in office.shop.shipping_methods.list(limit=250).items if each.active}
    methods |= {each.code: f"{each.name}, {office.money(each.price, draft.currency)}" for each in options}
    parts = [
        choice("shipping_method", "Shipping method", {"": "Not chosen"} | methods),
        amount("shipping_price", "Shipping price", draft.currency, "Empty for its usual price"),
    ]
    if points := {point.code: point.name for option in options for point in option.pickup_points}:
        parts.append(choice("pickup_point", "Pickup point", {"": "None"} | points))
    return [Group("delivery", "", parts)]


def _store_credit(office: Office, draft: Draft) -> int:
    if draft.use_store_credit or not draft.customer_id:
        return draft.store_credit
    cards = office.shop.gift_cards.list(customer_id=draft.customer_id, state="active", limit=250).items
    return sum(card.balance for card in cards if card.currency == draft.currency)


def _changes(draft: Draft, values: Values, options: list[ShippingOption], added: DraftLine | None) -> Values:
    changes, lines = dict(values), list(draft.given_lines)
    if "lines" in changes:
        typed = changes.pop("lines") or {}
        lines = [kept for n, line in enumerate(lines) if (kept := _retyped(line, typed.get(str(n)), n))]
    if custom := changes.pop("custom", None):
        _check_quantity(custom["quantity"], 1, "custom.quantity")
        lines.append(DraftLine(**custom))
    if added:  # a draft adds up the lines of one SKU
        lines.append(next((structs.replace(line, quantity=1) for line in lines if line.sku == added.sku), added))
    if tuple(lines) != draft.given_lines:
        changes["lines"] = lines
    if "delivery" in changes:
        chosen = dict.fromkeys(("shipping_method", "shipping_price", "pickup_point")) | (changes.pop("delivery") or {})
        points = [
            p.code for option in options if option.code == chosen["shipping_method"] for p in option.pickup_points
        ]
        changes |= chosen | {"pickup_point": chosen["pickup_point"] if points[1:] else next(iter(points), None)}
    if (discount := changes.get("discount")) and discount["percent"] is None and discount["amount"] is None:
        changes["discount"] = None
    return changes


def _retyped(line: DraftLine, typed: Values | None, n: int) -> DraftLine | None:
    if typed and (typed["remove"] or typed["quantity"] == 0):
        return None
    if typed is None or typed["quantity"] is None:
        raise InvalidInput("This is required.", field=f"lines.{n}.quantity")
    _check_quantity(typed["quantity"], 0, f"lines.{n}.quantity")
    return structs.replace(line, quantity=typed["quantity"], unit_price=typed["unit_price"])


def _check_quantity(quantity: int, least: int, field: str) -> None:
    if not least <= quantity <= MAX_QUANTITY:
        raise InvalidInput(f"Enter a whole number from {least} to {MAX_QUANTITY:,}.", field=field)


def _added(office: Office, draft: Draft) -> DraftLine | None:
    """A match that has no price in this currency has a box for one."""
    if not (sku := office.visit.text("_add")):
        return None
    price = office.visit.text(f"_price.{sku}")
    return DraftLine(sku=sku, unit_price=parse_amount(price, draft.currency) if price else None)


def badges(draft: Draft) -> list[Badge]:
    state = "ordered" if draft.order_id else "being_paid" if draft.checkout_id else "draft"
    shown = [Badge("link_emailed" if state == "draft" and draft.link_sent_at else state)]
    return [*shown, Badge("not_available")] if any(line.problem for line in draft.lines) else shown


def problem_of(line: CartLine) -> str:
    return {
        None: "",
        "short": f"Only {line.available} available",
        "sold_out": "Sold out",
        "discontinued": "No longer sold",
        "unpriced": "Needs a price",
    }[line.problem]


def lacking(draft: Draft) -> list[str]:
    """What stands in the way of placing it."""
    if not draft.lines:
        return ["It has no items."]
    found = [f"{line.title}: {problem_of(line).lower()}." for line in draft.lines if line.problem]
    wanted = {
        "email": draft.email,
        "delivery address or pickup point": not draft.requires_shipping or draft.shipping_address or draft.pickup_point,
        "shipping method that serves it": not draft.requires_shipping or draft.shipping_method,
    }
    return found + [f"It has no {name}." for name, given in wanted.items() if not given]


def totals(office: Office, draft: Draft) -> Card:
    rows = [("Subtotal", draft.totals.subtotal)]
    for step in draft.adjustments:
        label = f"{step.label} ({step.percent}%)" if step.percent else step.label
        rows.append((f"Includes {label}" if step.included else label, step.amount))
    rows.append(("Total", draft.totals.total))
    for card in draft.gift_cards:
        rows.append(("Store credit" if card.store_credit else f"Gift card ending in {card.ending}", -card.amount))
    if draft.gift_cards:
        rows.append(("Left to pay", draft.to_pay))
    facts: dict[str, str] = {}
    for label, value in rows:
        while label in facts:  # staff may call a discount anything
            label += " "
        facts[label] = office.money(value, draft.currency)
    unknown = draft.requires_shipping and not (draft.shipping_method and (draft.shipping_address or draft.pickup_point))
    return Card(
        "Totals", facts=facts, footnote="Shipping and tax follow once the delivery is known." if unknown else ""
    )
