"""Erases one person. Their orders stay, with every figure, but no longer say whose they were."""

import msgspec
from msgspec import Struct
from sqlalchemy import Table, Update, bindparam

from tillwright import notifications
from tillwright.after_sale.notes import order_notes
from tillwright.after_sale.returns.records import returns
from tillwright.carts.stored_cart import carts
from tillwright.checkout.records import checkouts
from tillwright.customers import erased
from tillwright.customers.records import customers
from tillwright.drafts import manage as drafts
from tillwright.errors import Conflict
from tillwright.fulfillment.shipments import shipments
from tillwright.notifications import payment_links
from tillwright.orders import loading, status
from tillwright.orders.history import History
from tillwright.orders.place import digest
from tillwright.orders.snapshot import Contact
from tillwright.orders.tables import amendments, credit_notes, orders, refunds, revisions
from tillwright.payments.records import operations
from tillwright.promotions.tables import uses
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.schema import among
from tillwright.runtime.outbox import events
from tillwright.transfer.privacy import gift_cards
from tillwright.transfer.privacy.holdings import Holdings, find
from tillwright.values.addresses import Address, check_email
from tillwright.values.fields import Label

ERASED = "Erased"


def _of_orders(table: Table) -> Update:
    return table.update().where(among(table.c.order_id, "ids"))


# Whatever staff or the shopper could type, and what a carrier could turn back into an address.
_BLANKED = (
    (_of_orders(amendments).where(amendments.c.kind != "hold"), {"note": ""}),
    (_of_orders(credit_notes), {"reason": ""}),
    (_of_orders(revisions), {"reason": ""}),
    (_of_orders(refunds), {"reason": ""}),
    (_of_orders(operations), {"note": None}),
    (_of_orders(shipments), {"tracking_number": None, "tracking_url": None}),
    (_of_orders(returns), {"reason": "", "reply": None, "label_url": None, "tracking_number": None}),
)
_CORRECTED = amendments.update().where(amendments.c.order_id == bindparam("order"), amendments.c.address.is_not(None))
_FORGET_NOTES = order_notes.delete().where(among(order_notes.c.order_id, "ids"))
_USES = uses.update().where(among(uses.c.checkout_id, "ids"))


class Erasure(Struct, frozen=True):
    account: bool
    orders: int
    carts: int
    checkouts: int
    drafts: int = 0


def erase(ctx: Context, email: Label) -> Erasure:
    """Erases the person with this email address, for good. Refused while they are paying or waiting for goods."""
    # One stand-in for all their records, so that limits on each customer's coupon uses still add up.
    stand_in = erased.new_stand_in()
    with ctx.write() as tx:
        tx.lock("erasure")  # two people may each have bought a card for the other
        gift_cards.erase_as_recipient(tx, check_email(email).lower())
        held = find(tx, email, lock=True)
        if unfinished := _unfinished(tx, held):
            message = f"This person cannot be erased yet. {' '.join(unfinished)}"
            raise Conflict(message, code="unfinished_business", unfinished=unfinished)
        for cart in held.carts:
            if cart.contents.draft:
                drafts.remove(tx, cart)
            else:
                tx.delete(carts, cart.id)
        for checkout in held.checkouts:
            contact = _anonymous(checkout.contact, stand_in)
            blanks = dict.fromkeys(("customer_id", "client", "payment_url"))
            tx.update(checkouts, checkout.id, email=stand_in, contact=contact, **blanks)
        _erase_orders(tx, held.orders, stand_in)
        used_in = [*(checkout.id for checkout in held.checkouts), *(history.checkout_id for history in held.orders)]
        tx.run(_USES, ids=used_in, email=stand_in, customer_id=None)
        drafted = [cart for cart in held.carts if cart.contents.draft]
        written_to = [*(history.contact.email for history in held.orders), *(cart.contents.email for cart in drafted)]
        for address in sorted({held.email, *(email.lower() for email in written_to if email)}):
            notifications.erase(tx, address)
        payment_links.forget(tx, held.email, {*(cart.id for cart in drafted), *(each.id for each in held.orders)})
        gift_cards.erase(tx, held.gift_cards, held.customer.id if held.customer else None)
        if held.customer:
            tx.delete(customers, held.customer.id)  # and its tokens with it
        events.record(tx, "customer.erased", held.customer.id if held.customer else "guest", orders=len(held.orders))
    own_carts = len(held.carts) - len(drafted)
    return Erasure(held.customer is not None, len(held.orders), own_carts, len(held.checkouts), len(drafted))


def _unfinished(tx: Tx, held: Holdings) -> list[str]:
    # Until its provider has confirmed how a checkout ended, it can still become an order that needs its address.
    found = [f"Checkout {each.id} is still open." for each in held.checkouts if each.state == "open" or each.check_at]
    on_their_way = {shipment.order_id for shipment in held.shipments if shipment.state == "dispatched"}
    for history in held.orders:
        if history.within("open", "packed", "lost"):
            found.append(f"Order {history.number} has goods still to send.")
        elif history.id in on_their_way:
            found.append(f"Order {history.number} has a parcel that is not marked delivered.")
        elif history.within("returning"):
            found.append(f"Order {history.number} has a return under way.")
    for card in gift_cards.undelivered(tx, held.gift_cards, held.email):
        found.append(f"The gift card ending in {card.ending} has not been sent to its recipient.")
    return found


def _erase_orders(tx: Tx, histories: list[History], stand_in: str) -> None:
    ids = [history.id for history in histories]
    for history in histories:
        contact = _anonymous(history.contact, stand_in)
        proof = digest(history.id, msgspec.json.encode(contact))
        tx.update(orders, history.number, contact=contact, contact_digest=proof, customer_id=None)
        if corrected := [each.address for each in history.amendments if each.address]:
            tx.run(_CORRECTED, order=history.id, address=_country_only(corrected[-1]))
    for statement, blanks in _BLANKED:
        tx.run(statement, ids=ids, **blanks)
    for history in loading.load_many(tx, ids):
        status.rewrite(tx, history)
    tx.run(_FORGET_NOTES, ids=ids)


def _anonymous(contact: Contact, stand_in: str) -> Contact:
    return Contact(stand_in, _country_only(contact.shipping_address), _country_only(contact.billing_address))


def _country_only(address: Address | None) -> Address | None:
    return address and Address(name=ERASED, line1=ERASED, country=address.country)
