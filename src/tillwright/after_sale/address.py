"""Correcting where an order goes."""

from tillwright import shipping, tax
from tillwright.after_sale import transaction, views
from tillwright.errors import Conflict, WrongState
from tillwright.orders import loading
from tillwright.orders.views import Order
from tillwright.orders.writer import Writer
from tillwright.runtime.context import Context
from tillwright.values.addresses import Address, check_address, place_of
from tillwright.values.fields import Label


def correct(ctx: Context, order_id: str, address: Address, *, note: Label = "") -> Order:
    """Sends what has not left yet to another address. The one the order was placed with is kept."""
    address = check_address(address)
    _check_place(ctx, order_id, address)

    def act(order: Writer) -> None:
        if not order.history.within("open", "packed", "lost"):
            raise WrongState("Nothing on this order is left to send.")
        if address != order.history.shipping_address:
            order.amend("address", note, address)
            order.event("order.address_corrected")

    transaction.change(ctx, order_id, act)
    return views.summary(ctx, order_id)


def _check_place(ctx: Context, order_id: str, address: Address) -> None:
    """Outside the order's lock, since a tax provider may use the network."""
    with ctx.read() as tx:
        history, rates = loading.load(tx, order_id), ctx.tax_provider or tax.rate_table(tx)
        charge = history.terms.quote.shipping
        method = shipping.methods.by_code(tx).get(charge.code) if charge else None
    if history.shipping_address is None:
        raise WrongState("This order has no delivery address.")
    old, new = place_of(history.shipping_address), place_of(address)
    classes = {line.tax_class for line in history.lines.values()}
    if old.country != new.country or any(list(rates.rates(old, c)) != list(rates.rates(new, c)) for c in classes):
        message = "That address is in another country or is taxed differently. Cancel and order again."
        raise Conflict(message, code="address_changes_tax")
    if method and new != old and not method.serves(new):
        raise Conflict(f"{method.name} does not deliver there. Cancel and order again.", code="address_not_served")
