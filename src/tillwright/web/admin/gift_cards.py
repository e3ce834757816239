"""Gift cards and store credit."""

from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType
from typing import get_args

from tillwright.errors import InvalidInput, NotFound
from tillwright.gift_cards.records import last_moment_before
from tillwright.gift_cards.views import GiftCard, State
from tillwright.runtime.validation import check_currencies
from tillwright.values.amounts import parse_amount
from tillwright.values.dates import format_date
from tillwright.values.fields import MAX_PRICE
from tillwright.values.money import exponents
from tillwright.web.admin.blocks import Action, Badge, Card, Do, Go, Link, Right, Table, at
from tillwright.web.admin.fields import Field, Section, amount, choice, day, day_after, needed, optional, prose
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page, view
from tillwright.web.admin.submissions import Done

_ROOT = "/admin/gift-cards"
_CARDS = Link("Gift cards", _ROOT)
_SOURCES = MappingProxyType(
    {"sold": "Sold", "staff": "Issued by staff", "imported": "Imported", "credit": "Store credit"}
)
_ENTRIES = MappingProxyType(
    {
        "issue": "Issued",
        "hold": "Held by a checkout",
        "release": "Hold ended",
        "spend": "Spent",
        "refund": "Refunded to it",
        "adjust": "Adjusted",
        "void": "Voided, as its sale was refunded",
    }
)
_SHOWN_ONCE = "This code will not be shown again. Anyone who has it can spend the card."
_REASON = needed("reason", "Reason", "Only staff see this")


def card_list(office: Office) -> Reply:
    parts = [
        optional("ending", "Last 4 characters"),
        optional("email", "Recipient's email"),
        choice("state", "Status", {"": "Any"} | {state: state.capitalize() for state in get_args(State)}),
    ]
    filters = Form(Section("", parts))
    found = office.shop.gift_cards.list(**office.filter(filters), cursor=office.cursor)
    rows = [
        (
            link_to(card),
            Badge(card.state),
            _whose(office, card),
            _last_day(office, card),
            office.money(card.balance, card.currency),
        )
        for card in found.items
    ]
    table = Table(
        ["Card", "Status", "For", "Last day", Right("Balance")], rows, "No gift cards found.", cursor=found.next_cursor
    )
    owed = office.prices({each.currency: each.amount for each in office.shop.gift_cards.owed() if each.amount})
    lead = (
        f"The shop owes {owed} on gift cards and store credit."
        if owed
        else "To sell them, mark a product as a gift card."
    )
    actions = [
        Go("Find by code", f"{_ROOT}/find"),
        Go("Import", "/admin/imports?kind=gift_cards"),
        Go("Issue gift card", f"{_ROOT}/new", "primary"),
    ]
    return office.page("Gift cards", table, filters=filters, actions=actions, lead=lead)


def find_card(office: Office) -> Reply:
    """By POST, to keep the code out of addresses and so out of histories and logs."""

    def save(values: Values) -> Done:
        return Done(_page_of(office.shop.gift_cards.find(values["code"])), "")

    return office.form(
        "Find a gift card", Form(Section("", [needed("code", "Code")]), button="Find"), save, back=_CARDS
    )


def new_card(office: Office) -> Reply:
    def save(values: Values) -> Done:
        values |= {"amount": _amount_in(values), "expires_at": day_after(values["expires_at"])}
        card = office.shop.gift_cards.create(values)  # type: ignore[arg-type]
        sent = f" An email with a code for the same card is on its way to {card.email}." if card.email else ""
        return Done(
            _page_of(card), f"Issued {office.money(card.balance, card.currency)}. {_SHOWN_ONCE}{sent}", card.code or ""
        )

    recipient = [
        optional("email", "Email"),
        Field("name", "Their name"),
        Field("sender", "From"),
        prose("message", "Message"),
    ]
    form = Form(
        Section("", [*_sum(), *_details(office)]),
        Section("Send it by email", recipient, "Leave this empty to hand over the code yourself."),
        start={"currency": office.profile.currency},
        button="Issue gift card",
    )
    return office.form("New gift card", form, save, back=_CARDS)


def edit_card(office: Office) -> Reply:
    card = office.shop.gift_cards.get(office.key)

    def save(changes: Values) -> Done:
        if "expires_at" in changes:
            changes["expires_at"] = day_after(changes["expires_at"])
        return Done(_page_of(office.shop.gift_cards.update(card.id, changes)))

    record = {"expires_at": last_moment_before(card.expires_at), "note": card.note}
    form = Form(Section("", _details(office)), record=record)
    context = {"side": [_about(office, card)], "badges": [Badge(card.state)], "actions": _actions(card)}
    return office.form(_title(card), form, save, _ledger(office, card), back=_CARDS, **context)


def adjust(office: Office) -> Reply:
    card = office.shop.gift_cards.get(office.key)

    def save(values: Values) -> Done:
        change = values["amount"] * (-1 if values["direction"] == "take" else 1)
        after = office.shop.gift_cards.adjust(card.id, amount=change, reason=values["reason"])
        return Done(_page_of(card), f"The balance is now {office.money(after.balance, after.currency)}.")

    parts = [
        choice("direction", "Change", {"add": "Add to the balance", "take": "Take from the balance"}),
        replace(amount("amount", "Amount", card.currency), required=True),
        _REASON,
    ]
    lead = f"It has {office.money(card.balance, card.currency)} on it."
    return office.form(
        "Adjust the balance", Form(Section("", parts), button="Adjust"), save, lead=lead, back=link_to(card)
    )


def send(office: Office) -> Reply:
    card = office.shop.gift_cards.get(office.key)

    def save(values: Values) -> Done:
        sent = office.shop.gift_cards.send(card.id, email=values["email"])
        return Done(_page_of(card), f"A new code is on its way to {sent.email}. Earlier codes no longer work.")

    form = Form(Section("", [needed("email", "Email")]), start={"email": card.email}, button="Send a new code")
    lead = "The shop keeps no codes, so it sends a new one. Earlier codes stop working."
    return office.form("Send by email", form, save, lead=lead, back=link_to(card))


def replace_code(office: Office) -> Reply:
    card = office.shop.gift_cards.replace_code(office.key)
    return Done(_page_of(card), f"{_SHOWN_ONCE} Earlier codes no longer work.", card.code or "")


def disable(office: Office) -> Reply:
    card = office.shop.gift_cards.disable(office.key)
    held = (
        f" A checkout that holds {office.money(card.held, card.currency)} of it can still be paid." if card.held else ""
    )
    return Done(_page_of(card), f"The card is disabled.{held}")


def enable(office: Office) -> Reply:
    card = office.shop.gift_cards.enable(office.key)
    if card.state == "active":
        return Done(_page_of(card), "The card can be used again.")
    return Done(_page_of(card), f"The card is no longer disabled, but it is {card.state}.", tone="caution")


def give_credit(office: Office) -> Reply:
    customer = office.shop.customers.get(office.key)
    page = at("/admin/customers/edit", id=customer.id)

    def save(values: Values) -> Done:
        values["amount"] = _amount_in(values)
        office.shop.gift_cards.give_credit(customer.id, **values)
        return Done(page, f"Gave {office.money(values['amount'], values['currency'])} of store credit.")

    lead = "They see it in their account, and it is offered at their checkout. No email is sent."
    if customer.unproven:
        lead += " This account's email is not verified, so whoever registered it could spend the credit."
    form = Form(
        Section("", [*_sum(), _REASON]), start={"currency": office.profile.currency}, button="Give store credit"
    )
    return office.form("Give store credit", form, save, lead=lead, back=Link(customer.email, page))


def store_credit(office: Office, customer_id: str) -> Table:
    """For a customer's page."""
    rows = [
        (
            [link_to(card), None if card.state == "active" else Badge(card.state)],
            office.money(card.balance, card.currency),
        )
        for card in office.shop.gift_cards.list(customer_id=customer_id, limit=250).items
    ]
    give = [Go("Give credit", at("/admin/customers/credit", id=customer_id))]
    return Table(["Card", Right("Balance")], rows, "They have none.", "Store credit", actions=give)


def _sum() -> list[Field]:
    return [
        needed("amount", "Amount", widget="number"),
        choice("currency", "Currency", {c: c for c in sorted(exponents())}),
    ]


def _amount_in(values: Values) -> int:
    """What was typed can be read only once its currency is known."""
    check_currencies([values["currency"]], "currency")
    try:
        minor = parse_amount(values["amount"], values["currency"])
    except InvalidInput as refusal:
        raise InvalidInput(refusal.message, field="amount") from None
    if not 0 < minor <= MAX_PRICE:
        raise InvalidInput("That is more than a card can hold." if minor else "It must be more than 0.", field="amount")
    return minor


def _details(office: Office) -> list[Field]:
    last_day = replace(day("expires_at", "Last day", office.profile.zone()), hint="Empty if it never expires")
    return [last_day, prose("note", "Note", "Only staff see this")]


def _actions(card: GiftCard) -> list[Action]:
    def path(step: str) -> str:
        return at(f"{_ROOT}/{step}", id=card.id)

    actions: list[Action] = [Go("Adjust balance", path("adjust"))]
    if card.ending or not card.customer_id:
        actions += [Go("Send by email", path("send"))] if card.state == "active" else []
        actions.append(Do("Replace code", path("code"), warning="You are shown a new one. Earlier codes stop working."))
    stop = Do("Disable", path("disable"), "danger", "It keeps its balance, and cannot be used until it is enabled.")
    return [*actions, Do("Enable", path("enable")) if card.disabled else stop]


def _about(office: Office, card: GiftCard) -> Card:
    facts = {
        "Balance": office.money(card.balance, card.currency),
        "Held by checkouts": office.money(card.held, card.currency) if card.held else None,
        "Belongs to": _whose(office, card) if card.customer_id else None,
        "Sold on": _order_links(office, [card.order_id]).get(card.order_id),
        "For": card.name,
        "Email": card.email,
        "From": card.sender,
        "Message": card.message,
        "Since": office.when(card.created_at),
    }
    frozen = "The payment that bought it was disputed or taken back, so it cannot be used." if card.frozen else ""
    return Card(_SOURCES[card.source], frozen, facts)


def _whose(office: Office, card: GiftCard) -> Link:
    if card.customer_id:
        with suppress(NotFound):  # erased just now
            owner = office.shop.customers.get(card.customer_id)
            return Link(owner.email, at("/admin/customers/edit", id=owner.id))
    return Link(card.name, None, card.email or "") if card.name else Link(card.email or "", None)


def _ledger(office: Office, card: GiftCard) -> Table:
    found = office.shop.gift_cards.ledger(card.id, cursor=office.cursor)
    orders = _order_links(office, [entry.order_id for entry in found.items])
    rows = [
        (
            Link(
                _ENTRIES[entry.kind], None, " · ".join(filter(None, (office.when(entry.at), entry.actor, entry.note)))
            ),
            orders.get(entry.order_id),
            office.money(entry.amount, card.currency),
            office.money(entry.balance, card.currency),
        )
        for entry in found.items
    ]
    heads = ["What", "Order", Right("Amount"), Right("Balance")]
    return Table(heads, rows, "Nothing has been put on it.", "Ledger", found.next_cursor)


def _order_links(office: Office, ids: list[str | None]) -> dict[str | None, Link]:
    numbers = office.shop.reports.order_numbers([order_id for order_id in ids if order_id])
    return {order_id: Link(f"#{number}", f"/admin/orders/{order_id}") for order_id, number in numbers.items()}


def _last_day(office: Office, card: GiftCard) -> str:
    last = last_moment_before(card.expires_at)
    return format_date(last, office.profile.zone(), length="medium") if last else ""


def _title(card: GiftCard) -> str:
    return ("Store credit" if card.is_store_credit else "Gift card") + (
        f" ending in {card.ending}" if card.ending else ""
    )


def _page_of(card: GiftCard) -> str:
    return at(f"{_ROOT}/edit", id=card.id)


def link_to(card: GiftCard) -> Link:
    return Link(_title(card), _page_of(card))


ROUTES = (
    *view(_ROOT, card_list),
    *form_page(f"{_ROOT}/find", find_card),
    *form_page(f"{_ROOT}/new", new_card),
    *form_page(f"{_ROOT}/edit", edit_card),
    *form_page(f"{_ROOT}/adjust", adjust),
    *form_page(f"{_ROOT}/send", send),
    *action(f"{_ROOT}/code", replace_code),
    *action(f"{_ROOT}/disable", disable),
    *action(f"{_ROOT}/enable", enable),
    *form_page("/admin/customers/credit", give_credit),
)
