"""Finds every record that is about one person, whether they have an account or bought as a guest."""

from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from sqlalchemy import Column, CompoundSelect, bindparam, select, union

from tillwright.after_sale import notes
from tillwright.after_sale.notes import StaffNote
from tillwright.after_sale.returns import records as return_records
from tillwright.after_sale.returns.records import StoredReturn
from tillwright.carts import stored_cart
from tillwright.carts.stored_cart import Contents, StoredCart, carts
from tillwright.checkout import records as checkout_records
from tillwright.checkout.records import StoredCheckout, checkouts
from tillwright.customers import records as customer_records
from tillwright.customers.records import Customer
from tillwright.drafts import manage as drafts
from tillwright.errors import NotFound
from tillwright.fulfillment import shipments
from tillwright.fulfillment.shipments import Shipment
from tillwright.gift_cards import views as card_views
from tillwright.gift_cards.records import StoredCard
from tillwright.gift_cards.types import Gift
from tillwright.orders import loading, views
from tillwright.orders.history import History
from tillwright.orders.records import Amendment, CreditNote, StoredRefund
from tillwright.orders.snapshot import Contact, Revision
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.outbox import events
from tillwright.transfer.privacy import gift_cards
from tillwright.values.addresses import check_email
from tillwright.values.fields import Instant, Label


def _ids(of: Column[Any], table: Any, joined: Any = None) -> CompoundSelect[Any]:
    query = select(of).select_from(table if joined is None else joined)
    return union(
        query.where(table.c.email == bindparam("email")), query.where(table.c.customer_id == bindparam("customer"))
    )


_CARTS, _CHECKOUTS = _ids(carts.c.id, carts), _ids(checkouts.c.id, checkouts)
_OF_CARTS, _BY_LINK = (
    select(checkouts.c.id).where(checkouts.c.id.in_(_CHECKOUTS), kind).order_by(checkouts.c.id)
    for kind in (~checkouts.c.pays_order, checkouts.c.pays_order)
)
_ORDERS = _ids(orders.c.id, order_status, order_status.join(orders))


@dataclass(frozen=True)
class Holdings:
    email: str
    customer: Customer | None
    carts: list[StoredCart]  # and drafts
    checkouts: list[StoredCheckout]
    orders: list[History]
    shipments: list[Shipment]
    returns: list[StoredReturn]
    gift_cards: list[StoredCard]


def find(tx: Tx, email: str, *, lock: bool = False) -> Holdings:
    """By the email, and by the account that has it, which may have ordered under other addresses."""
    email = check_email(email).lower()
    row = customer_records.row_by_email(tx, email)
    customer = row and customer_records.require(tx, row.id, lock=lock)
    whose = {"email": email, "customer": customer and customer.id}
    cart_ids = {*tx.scalars(_CARTS, **whose), *(drafts.for_customer(tx, customer.id) if customer else ())}
    their_carts = [stored_cart.find(tx, cart, lock=lock) for cart in sorted(cart_ids)]
    started = [checkout_records.find(tx, checkout, lock=lock) for checkout in tx.scalars(_OF_CARTS, **whose)]
    order_ids = sorted(tx.scalars(_ORDERS, **whose))
    histories = (
        [loading.load(tx, order, lock=True) for order in order_ids] if lock else loading.load_many(tx, order_ids)
    )
    # A payment link's checkout is made and locked under its order's lock.
    started += [checkout_records.find(tx, checkout, lock=lock) for checkout in tx.scalars(_BY_LINK, **whose)]
    cards = gift_cards.find(tx, email, customer.id if customer else None, order_ids, lock=lock)
    if not (customer or their_carts or started or histories or cards):
        raise NotFound("The shop holds nothing under this email address.")
    sent, returns = shipments.of_orders(tx, order_ids), return_records.of_orders(tx, order_ids)
    present = [cart for cart in their_carts if cart], [checkout for checkout in started if checkout]
    return Holdings(email, customer, *present, histories, sent, returns, cards)


class StartedCheckout(Struct, frozen=True):
    started_at: Instant
    state: str
    contact: Contact


class PersonalData(Struct, frozen=True):
    email: str
    account: Customer | None
    carts: list[Contents]
    drafts: list[Contents]
    checkouts: list[StartedCheckout]
    orders: list[views.Order]
    edits: list[Revision]
    staff_notes: list[StaffNote]
    amendments: list[Amendment]
    credits: list[CreditNote]
    refunds: list[StoredRefund]
    shipments: list[Shipment]
    returns: list[StoredReturn]
    gift_cards: list[card_views.GiftCard]
    gift_card_entries: list[card_views.Entry]
    gifts: list[Gift]  # whom they bought gift cards for


def export(ctx: Context, email: Label) -> PersonalData:
    """Everything the shop holds about the person with this email address, staff's notes included."""
    with ctx.read() as tx:
        held = find(tx, email)
        # How someone else spent a gift is not the buyer's to know.
        theirs = [card for card in held.gift_cards if card.email == held.email or not card.order_id]
        entries = gift_cards.entries(tx, theirs)
        staff_notes = [note for history in held.orders for note in notes.on_order(tx, history.id)]
    with ctx.write() as tx:
        events.record(tx, "customer.data_exported", held.customer.id if held.customer else "guest")
    return PersonalData(
        email=held.email,
        account=held.customer,
        carts=[cart.contents for cart in held.carts if not cart.contents.draft],
        drafts=[cart.contents for cart in held.carts if cart.contents.draft],
        checkouts=[StartedCheckout(each.created_at, each.state, each.contact) for each in held.checkouts],
        orders=[views.view(history) for history in held.orders],
        edits=[revision for history in held.orders for revision in history.revisions],
        staff_notes=staff_notes,
        amendments=[amendment for history in held.orders for amendment in history.amendments],
        credits=[credit for history in held.orders for credit in history.credit_notes],
        refunds=[refund for history in held.orders for refund in history.refunds],
        shipments=held.shipments,
        returns=held.returns,
        gift_cards=[card_views.view(card, tx.now) for card in theirs],
        gift_card_entries=entries,
        gifts=[gift for history in held.orders for gifts in history.contact.gifts.values() for gift in gifts],
    )
