"""Correcting where an order goes."""

from tillwright import profile, shipping, tax
from tillwright.after_sale import self_service, transaction, views
from tillwright.after_sale.views import ShopperOrder
from tillwright.errors import Conflict, WrongState
from tillwright.orders import access
from tillwright.orders.history import History
from tillwright.orders.views import Order
from tillwright.orders.writer import Writer
from tillwright.pricing import Place
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.values.addresses import Address, check_address, place_of
from tillwright.values.fields import Label


def correct(ctx: Context, order_id: str, address: Address, *, note: Label = "") -> Order:
    """Sends what has not left yet to another address. The one the order was placed with is kept."""
    _correct(ctx, order_id, address, note, by_shopper=False)
    return views.summary(ctx, order_id)


def correct_as_shopper(
    ctx: Context,
    order_id: str,
    address: Address,
    *,
    key: Label | None = None,
    expected_fingerprint: Label | None = None,
    customer_id: str | None = None,
) -> ShopperOrder:
    """Corrects, as its shopper, the delivery address of an order of which nothing has been packed."""
    with ctx.read() as tx:
        found = access.to_change(tx, order_id, customer_id, key)
    _correct(ctx, found, address, "", by_shopper=True, seen=expected_fingerprint)
    return views.for_shopper(ctx, order_id, key=key, customer_id=customer_id)


def _correct(
    ctx: Context, order_id: str, address: Address, note: str, *, by_shopper: bool, seen: str | None = None
) -> None:
    address = check_address(address)
    ctx = transaction.with_tax_known(ctx, order_id, lambda ctx, tx, history: check(ctx, tx, history, address))

    def act(order: Writer) -> None:
        if by_shopper:
            self_service.require_open(order.tx, order.history)
        check(ctx, order.tx, order.history, address)
        if address != order.history.shipping_address:
            self_service.require_as_seen(order.history, seen)
            order.amend("address", note, address)
            order.event("order.address_corrected", by="shopper" if by_shopper else "staff")

    transaction.change(ctx, order_id, act)


def check(ctx: Context, tx: Tx, history: History, address: Address) -> None:
    """Whether the order's own shipping method can take what is unsent there."""
    if history.shipping_address is None or history.shipping is None:
        raise WrongState("This order has no delivery address.")
    old, new = place_of(history.shipping_address), place_of(address)
    require_same_tax(ctx, tx, history, new)
    method = shipping.methods.by_code(tx).get(history.shipping.code)
    if method and new != old and not method.serves(new):
        message = f"{method.name} does not deliver there. Choose another method, or cancel and order again."
        raise Conflict(message, code="address_not_served")
    if not history.within("open", "packed", "lost"):
        raise WrongState("Nothing on this order is left to send.")


def tax_place(tx: Tx, history: History) -> Place:
    """Where the order goes now."""
    address = history.pickup.address if history.pickup else history.shipping_address or history.contact.billing_address
    return place_of(address) if address else profile.current(tx).home()


def require_same_tax(ctx: Context, tx: Tx, history: History, new: Place) -> None:
    old, rates = tax_place(tx, history), ctx.tax_provider or tax.rate_table(tx)
    classes = {line.tax_class for line in history.lines.values()}
    if old.country != new.country or any(list(rates.rates(old, c)) != list(rates.rates(new, c)) for c in classes):
        message = "That address is in another country or is taxed differently. Cancel and order again."
        raise Conflict(message, code="address_changes_tax")
