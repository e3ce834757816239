"""Each order against its digests, its checkout, its status row and everything recorded since."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from sqlalchemy import Text, select, type_coerce

from tillwright.after_sale.returns import records as returns
from tillwright.alerts import alerts
from tillwright.audit import credit_notes, figures, money, revisions, standing, units
from tillwright.audit.coupons import Uses
from tillwright.audit.documents import Register
from tillwright.audit.faults import Breach, Pass, Promise, grouped, keys_of
from tillwright.audit.order_cards import OrderCards
from tillwright.audit.payment_links import Links
from tillwright.audit.quotes import quote_breaches, same_totals, totals_of
from tillwright.audit.stock import moved_by
from tillwright.checkout.records import checkouts
from tillwright.fulfillment import shipments
from tillwright.orders import loading
from tillwright.orders.history import History
from tillwright.orders.place import digest
from tillwright.orders.tables import order_status, orders
from tillwright.payments.provider import Provider
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import among

_o, _c = orders.c, checkouts.c
_AS_STORED = select(
    _o.id,
    _o.digest,
    _o.contact_digest,
    _o.currency,
    *(type_coerce(_o[name], Text).label(name) for name in ("review_reasons", "contact", "terms")),
    *totals_of(orders),
).where(among(_o.id, "ids"))
_STATUS = select(order_status).join(orders).where(among(_o.id, "ids"))
_CHECKOUTS = select(_c.id, _c.state, _c.order_id, _c.ended_at, _c.claims, _c.terms).where(among(_c.id, "ids"))
_ALERTS = select(alerts.c.order_id, alerts.c.kind, alerts.c.resolved_at).where(among(alerts.c.order_id, "ids"))


def examine(providers: Mapping[str, Provider], tx: Tx, ids: Sequence[str]) -> Iterator[tuple[str, Promise, str]]:
    histories = loading.load_many(tx, ids)
    stored = {row.id: row for row in tx.all(_AS_STORED, ids=ids)}
    statuses = {row.number: row for row in tx.all(_STATUS, ids=ids)}
    started = {row.id: row for row in tx.all(_CHECKOUTS, ids=[history.checkout_id for history in histories])}
    flags = grouped(tx.all(_ALERTS, ids=ids), "order_id")
    sent = grouped(shipments.of_orders(tx, ids), "order_id")
    sent_back = grouped(returns.of_orders(tx, ids), "order_id")
    moved, uses = moved_by(tx, ids), Uses(tx, {history.checkout_id: history.terms.quote for history in histories})
    edits = grouped(tx.all(revisions.AS_STORED, ids=ids), "order_id")
    register, cards, links = Register(tx, ids), OrderCards(tx, ids), Links(tx, ids)
    for history in histories:
        checkout, own = started.get(history.checkout_id), figures.work_out(history)
        for promise, message in chain(
            _as_placed(history, stored[history.id]),
            _against_checkout(history, checkout, {row.sku for row in moved[history.id]}) if checkout else (),
            standing.breaches(history, own, statuses.get(history.number), flags[history.id]),
            quote_breaches(history.terms.quote),
            revisions.breaches(history, edits[history.id], {r.id for r in sent_back[history.id]}, moved[history.id]),
            links.breaches(history, has_checkout=checkout is not None),
            cards.breaches(history, own),
            uses.breaches(history.checkout_id, holding=own.buckets != {"canceled"}),
            units.breaches(history, own, sent[history.id], sent_back[history.id], moved[history.id]),
            credit_notes.breaches(history, own, money.step_of(history, providers)),
            money.breaches(history, own, providers, {flag.kind for flag in flags[history.id]}),
            register.breaches(history, own),
        ):
            yield history.id, promise, message


def _as_placed(history: History, row: Row) -> Iterator[Breach]:
    if row.digest != digest(history.id, history.checkout_id, row.review_reasons, row.terms):
        yield "order_never_changes", "Its terms differ from the digest taken when it was placed."
    if row.contact_digest != digest(history.id, row.contact):
        yield "order_never_changes", "Its contact details differ from their digest."
    if row.currency != history.currency or not same_totals(row, history.terms.quote):
        yield "order_never_changes", "Its currency or totals differ from those of its quote."


def _against_checkout(history: History, checkout: Row, tracked: set[str]) -> Iterator[Breach]:
    """Cleanup removes a checkout in the end, and the digest then stands alone."""
    if (checkout.state, checkout.order_id) != ("completed", history.id):
        yield "payment_is_one_order", f"Its checkout {checkout.id} is not completed with this order."
    elif checkout.ended_at != history.placed_at:
        yield "order_never_changes", "It was not placed at the time its checkout was completed."
    if checkout.terms != history.terms:
        yield "quote_is_charge", f"Its terms are not those accepted in its checkout {checkout.id}."
    for sku in sorted({part.sku for part in checkout.claims.stock} - tracked):
        yield "nothing_sold_twice", f"No stock of {sku} was ever committed to it."


def pass_for(providers: Mapping[str, Provider]) -> Pass:
    return Pass("orders", "order", [keys_of(_o.id)], partial(examine, providers))
