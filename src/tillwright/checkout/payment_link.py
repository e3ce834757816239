"""Paying what an order lacks. It is a checkout that holds nothing, and has the order in place of a cart."""

from msgspec.structs import replace

from tillwright import profile
from tillwright.checkout import limits, records, release, session, terms, timing
from tillwright.checkout.records import Checkout, Claims, StoredCheckout
from tillwright.errors import Conflict, InvalidInput, Unavailable
from tillwright.orders import access, loading
from tillwright.orders.history import History
from tillwright.orders.snapshot import Contact
from tillwright.payments import registry
from tillwright.payments.provider import Provider, SessionRequest
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.idempotency import Once
from tillwright.values.fields import IdempotencyKey, Label, Payable
from tillwright.values.ids import unguessable_id
from tillwright.values.money import format_money

_MAX_TRIES = 5


def start(
    ctx: Context,
    order_id: str,
    *,
    expected_amount: Payable,
    idempotency_key: IdempotencyKey,
    key: Label | None = None,
    payment_method: Label | None = None,
    customer_id: str | None = None,
    client: str | None = None,
) -> Checkout:
    """Opens a payment page for what an order lacks, which is its `money.to_pay`."""
    registry.check_name(ctx, payment_method)
    ctx.throttle.count("checkout", client)
    with ctx.read() as tx:
        order_id = access.for_shopper(tx, order_id, customer_id, key).history.id
    once = Once(f"checkout:{order_id}", idempotency_key, (expected_amount, payment_method))
    for _ in range(_MAX_TRIES):
        with ctx.write() as tx:
            tried = _try(ctx, tx, loading.load(tx, order_id, lock=True), expected_amount, payment_method, once)
        if isinstance(tried, StoredCheckout):
            return records.view(ctx, session.open_session(ctx, tried), customer_id)
        for outdated in tried:
            release.close(ctx, outdated)
    raise Unavailable("The order is changing too quickly. Try again.", code="busy")


def _try(
    ctx: Context, tx: Tx, history: History, expected: int, method: str | None, once: Once
) -> StoredCheckout | list[StoredCheckout]:
    """The checkout to pay on, or earlier ones that must be closed first, so that only one page can be paid."""
    if repeated := records.first_result(tx, once):
        return repeated
    if not (amount := history.balance.to_pay):
        raise Conflict("There is nothing left to pay on this order.", code="already_paid", order_id=history.id)
    if amount != expected:
        message = f"The amount to pay is now {format_money(amount, history.currency, profile.current(tx).locale)}."
        raise Conflict(message, code="amount_changed", to_pay=amount)
    provider, previous = _provider(ctx, tx, method), records.open_for_order(tx, history.id)
    terms.check_amount(amount, history.currency, provider)
    for each in previous:
        if (each.terms.to_pay, each.terms.payment_method) == (amount, provider.name) and not each.ran_out(tx.now):
            once.remember(tx, each.id)
            return each
    limits.check_pace(tx, limits.attempts(tx, history.id))
    if previous:
        return previous
    checkout_id, back = unguessable_id("chk"), access.payment_page(ctx, tx, history.id)
    quote = terms.summary(history.currency, f"Payment for order #{history.number}", amount)
    checkout = StoredCheckout(
        id=checkout_id,
        cart_id=history.id,
        pays_order=True,
        customer_id=history.customer_id,
        client=None,
        state="open",
        created_at=tx.now,
        expires_at=tx.now + timing.HOLD,
        check_at=tx.now + timing.HOLD,
        request=SessionRequest(f"{back}&checkout={checkout_id}", str(back), tx.now + timing.SESSION),
        claims=Claims([], [], [], {}),
        contact=Contact(history.contact.email, history.shipping_address),
        terms=replace(history.terms, quote=quote, payment_method=provider.name, gift_cards=()),
    )
    records.insert(tx, checkout)
    once.remember(tx, checkout_id)
    return checkout


def _provider(ctx: Context, tx: Tx, method: str | None) -> Provider:
    provider = registry.choose(ctx, profile.current(tx), method)
    if not provider.capabilities.payment_page:
        raise InvalidInput(f"{provider.label} has no payment page.", code="no_payment_page", field="payment_method")
    return provider
