"""Stops one client from emptying the shop with holds and orders that it has not paid for."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, func, select

from tillwright import alerts, profile
from tillwright.carts.current import CurrentCart
from tillwright.catalog import shelf
from tillwright.catalog.shelf import Shelved
from tillwright.checkout.records import checkouts
from tillwright.errors import Conflict
from tillwright.inventory import movements
from tillwright.orders.snapshot import Terms
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.db import Row, Tx

MAX_UNPAID_ORDERS = 200
_NUMBERS_SHOWN = 20
_c = checkouts.c
_IS_UNPAID = order_status.c.state == "pending_payment"
_UNPAID = (
    select(func.coalesce(_c.order_id, _c.id).label("reference"), orders.c.number)
    .select_from(checkouts.outerjoin(orders, orders.c.id == _c.order_id).outerjoin(order_status))
    .where(_c.client == bindparam("client"), (_c.state == "open") | _IS_UNPAID)
    .order_by(_c.id.desc())
)
_STILL_UNPAID = select(orders.c.id).join(order_status).where(orders.c.id == _c.order_id, _IS_UNPAID).exists()
# A client's address is kept with its order only for as long as it is counted here.
FORGET_CLIENTS = (
    checkouts.update().where(_c.client.is_not(None), _c.state != "open", ~_STILL_UNPAID).values(client=None)
)


def refusal(tx: Tx, current: CurrentCart, agreed: Terms, client: str, *, has_page: bool) -> Conflict | None:
    """Alerts staff if it refuses, so the caller commits before raising. The caller holds the client's lock."""
    shop = current.shop
    if not agreed.to_pay or current.customer_group in shop.trusted_groups:
        return None
    unpaid = tx.all(_UNPAID, client=client)
    if not has_page and sum(row.number is not None for row in unpaid) >= MAX_UNPAID_ORDERS:
        return _refuse(tx, client, unpaid, f"place more than {MAX_UNPAID_ORDERS} unpaid orders")
    before = movements.claimed_in_all(tx, [row.reference for row in unpaid])
    wanted = Counter({line.sku: line.quantity for line in agreed.quote.lines})

    def mostly_taken(shelved: Mapping[str, Shelved]) -> set[str]:
        free = {sku: each.can_sell(current.active_locations) for sku, each in shelved.items()}
        return {sku for sku, n in free.items() if n is not None and 2 * (before[sku] + wanted[sku]) > before[sku] + n}

    taken = mostly_taken({sku: current.shelved[sku] for sku in wanted})
    if taken and len(taken | mostly_taken(shelf.look_up(tx, before.keys() - wanted.keys()))) > shop.unpaid_sku_limit:
        return _refuse(tx, client, unpaid, f"take most of the stock of more than {shop.unpaid_sku_limit} items unpaid")
    return None


def _refuse(tx: Tx, client: str, unpaid: Sequence[Row], attempt: str) -> Conflict:
    numbers = [f"#{row.number}" for row in unpaid if row.number][:_NUMBERS_SHOWN]
    theirs = f" Its newest unpaid orders are {', '.join(numbers)}." if numbers else ""
    advice = "If this is a real buyer, put them in a trusted customer group, or raise the limit in Settings."
    once_a_day = f"client_{profile.key_for(tx, f'{client} {tx.now:%F}')[:16]}"
    report = f"One address tried to {attempt}, and was refused.{theirs} {advice}"
    alerts.raise_alert(tx, "unpaid_limit", once_a_day, report)
    message = "This is more than we can set aside before it is paid for. Order less, or get in touch with the shop."
    return Conflict(message, code="unpaid_limit")
