"""Turns a checkout into its order. Webhook, return page, sweep and reconciler all arrive here."""

from collections.abc import Iterable

from msgspec.structs import replace

from tillwright import alerts, profile
from tillwright.after_sale import next_steps, payment, transaction
from tillwright.billing import capture, sync
from tillwright.carts.stored_cart import StoredCart
from tillwright.checkout import records
from tillwright.checkout.records import StoredCheckout
from tillwright.gift_cards import ledger
from tillwright.gift_cards import records as gift_cards
from tillwright.inventory import levels, movements, placement
from tillwright.inventory.movements import NewMovement
from tillwright.inventory.placement import Placed
from tillwright.orders import loading, place, status, units
from tillwright.orders.snapshot import CardShare, ReviewReason
from tillwright.orders.status import OrderHistory
from tillwright.orders.writer import Writer
from tillwright.payments.provider import RemotePayment
from tillwright.promotions import slots
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.fields import Units
from tillwright.values.ids import is_newer
from tillwright.values.money import format_money


def complete(ctx: Context, seen: StoredCheckout, paid: RemotePayment) -> StoredCheckout:
    if seen.pays_order:
        return _add_to_order(ctx, seen, paid)
    with ctx.write() as tx:
        checkout, cart = records.lock_with_cart(tx, seen)
        if checkout.state == "completed":
            return checkout
        order_id, claims = place.new_order_id(), checkout.claims
        cards = _from_cards(tx, checkout)
        if checkout.state == "open":
            movements.apply(tx, checkout.releases() + _commitments(claims.stock, order_id))
            problems, over = [], slots.recheck(tx, checkout.id, checkout.shopper, claims.promotions)
        else:
            problems = _take_after_release(tx, checkout, order_id)
            over = slots.claim_regardless(tx, checkout.id, checkout.shopper, claims.promotions)
        over += slots.no_longer_first(tx, checkout.shopper, claims.promotions, OrderHistory(tx))
        problems += [ReviewReason("promotion_over_limit", name) for name in dict.fromkeys(over)]
        problems += _ordered_meanwhile(tx, checkout, cart)
        if cards != checkout.terms.gift_cards:
            problems.append(ReviewReason("card_short"))
        if paid.is_test and not profile.current(tx).sandbox:
            problems.append(ReviewReason("test_payment", checkout.provider(ctx).label))
        more_to_do = place_order(ctx, tx, checkout, cart, order_id, paid, tuple(problems), cards=cards)
        records.end(tx, checkout, cart, state="completed", order_id=order_id, ended_at=tx.now, check_at=None)
        records.end_soon(tx, cart.open_checkouts if cart else ())  # they are for goods that have now been ordered
    if more_to_do:
        follow_up(ctx, order_id, paid)
    return checkout


def _add_to_order(ctx: Context, seen: StoredCheckout, paid: RemotePayment) -> StoredCheckout:
    """What the order no longer needs of it is voided or refunded."""

    def act(order: Writer) -> StoredCheckout:
        checkout, tx = records.find(order.tx, seen.id, lock=True) or seen, order.tx
        if checkout.state != "completed":
            records.end(tx, checkout, None, state="completed", order_id=seen.cart_id, ended_at=tx.now, check_at=None)
            alerts.clear_subject(tx, str(checkout.session_id))
            order.event("payment.made_by_link", amount=paid.amount)
            if paid.is_test and not profile.current(tx).sandbox:
                order.hold("test_payment_by_link")
            made = capture.add_payment(order, str(checkout.terms.payment_method), paid, by_link=True)
            payment.describe_later(tx, order.history)
            sync.record(order, made.id, paid)
        return checkout

    return transaction.change(ctx, seen.cart_id, act)


def place_order(
    ctx: Context,
    tx: Tx,
    checkout: StoredCheckout,
    cart: StoredCart | None,
    order_id: str,
    paid: RemotePayment | None = None,
    problems: tuple[ReviewReason, ...] = (),
    *,
    cards: Iterable[CardShare],
) -> bool:
    """Copies the frozen quote, never the cart. Returns whether to `follow_up` after commit."""
    history = place.place(
        tx,
        order_id=order_id,
        checkout_id=checkout.id,
        customer_id=checkout.customer_id,
        terms=checkout.terms,
        contact=checkout.contact,
        review_reasons=problems,
    )
    order = Writer(ctx, tx, history)
    for share in cards:
        capture.take_from_card(order, share.id, share.amount)
    ledger.apply(tx, order.cards)
    if paid:
        capture.add_payment(order, str(checkout.terms.payment_method), paid)
    elif checkout.terms.to_pay:
        capture.await_payment(order, str(checkout.terms.payment_method), checkout.terms.to_pay)
    status.rewrite(tx, history)
    if cart:
        cart.remove_ordered(order_id, {line.sku: line.quantity for line in history.lines.values()})
    if paid:
        payment.describe_later(tx, history)
    more_to_do = bool(next_steps.next_step(history, ()) or (paid and (paid.refunds or paid.disputes)))
    if more_to_do:
        transaction.settle_later(tx, order_id)
    return more_to_do


def follow_up(ctx: Context, order_id: str, paid: RemotePayment | None = None) -> None:
    def act(order: Writer) -> None:
        if paid:
            sync.record(order, next(p.id for p in order.history.payments if p.reference == paid.reference), paid)

    transaction.change(ctx, order_id, act)


def matches(ctx: Context, checkout: StoredCheckout, paid: RemotePayment) -> bool:
    """A payment of another amount or currency makes no order, and is flagged instead."""
    amount, currency = checkout.terms.to_pay, checkout.terms.quote.currency
    if (paid.amount, paid.currency) == (amount, currency):
        return True
    got, due = format_money(paid.amount, paid.currency), format_money(amount, currency)
    label = checkout.provider(ctx).label
    message = f"Payment {paid.reference} is for {got}, but {due} was quoted. Refund it in {label}'s dashboard."
    with ctx.write() as tx:
        alerts.raise_alert(tx, "payment_without_order", checkout.id, message)
    return False


def _from_cards(tx: Tx, checkout: StoredCheckout) -> tuple[CardShare, ...]:
    """What each card can pay: its share if that is still held, and otherwise as much of it as is left."""
    shares = checkout.terms.gift_cards
    if checkout.state == "open":
        ledger.apply(tx, checkout.card_entries("release"))
        return shares
    found, currency = gift_cards.load(tx, (share.id for share in shares), lock=True), checkout.terms.quote.currency
    usable = (share for share in shares if found[share.id].balance and not found[share.id].obstacle(tx.now, currency))
    return tuple(replace(share, amount=min(share.amount, found[share.id].balance)) for share in usable)


def _ordered_meanwhile(tx: Tx, checkout: StoredCheckout, cart: StoredCart | None) -> list[ReviewReason]:
    """A page that could not be closed in time can be paid after the same goods were ordered through another."""
    _, other_id = (cart and cart.contents.last_order) or (None, None)
    if other_id is None or not is_newer(other_id, checkout.id):
        return []
    other = loading.load(tx, other_id)
    skus = {line.sku for line in other.lines.values()}
    is_same = other.state != "canceled" and any(line.sku in skus for line in checkout.terms.quote.lines)
    return [ReviewReason("paid_twice", str(other.number))] if is_same else []


def _take_after_release(tx: Tx, checkout: StoredCheckout, order_id: str) -> list[ReviewReason]:
    """The shopper has paid, so the order is made even if that leaves stock negative."""
    claims = checkout.claims
    wanted = units.count(Units(part.sku, part.quantity) for part in claims.stock)
    placed = placement.place(wanted, levels.available(tx, wanted, lock=True), claims.sources)
    movements.apply(tx, _commitments(placed, order_id))
    alerts.clear_subject(tx, str(checkout.session_id))  # raised if its provider was long in answering
    short = [part for part in placed if not part.in_stock and part.sku not in claims.backorderable]
    return [ReviewReason("paid_late", part.sku, part.quantity) for part in short]


def _commitments(stock: list[Placed], order_id: str) -> list[NewMovement]:
    return [NewMovement("commit", part.sku, part.location, part.quantity, order_id) for part in stock]
