"""One email about a cart that was left with goods in it."""

from datetime import datetime, timedelta

from sqlalchemy import Index, Table, bindparam, exists, func, select

from tillwright import profile
from tillwright.carts import current, stored_cart, views
from tillwright.carts.stored_cart import Contents, StoredCart, carts
from tillwright.customers.records import customers
from tillwright.notifications import mailing, opt_outs, relay
from tillwright.notifications.letters import Letter, required_site
from tillwright.orders.tables import order_status, orders
from tillwright.runtime.context import Context
from tillwright.runtime.db import Row, Tx
from tillwright.runtime.db.schema import Key, Moment, among, column, metadata, replacing
from tillwright.runtime.outbox import tasks
from tillwright.runtime.outbox.tasks import Task

TASK = "mail.cart_reminder"
IDLE_FOR = timedelta(hours=4)
TOO_OLD = timedelta(days=3)
# Anyone can type a stranger's address into any number of carts.
ONE_PER_ADDRESS_IN = timedelta(days=7)
_BATCH = 200

cart_reminders = Table(
    "cart_reminders",
    metadata,
    column("cart_id", Key, primary_key=True),
    column("recipient", Key),  # a fingerprint
    column("at", Moment),
    Index(None, "recipient", "at"),
)
_c, _r = carts.c, cart_reminders.c
_email = func.coalesce(_c.email, customers.c.email)
_addressed = carts.outerjoin(customers, customers.c.id == _c.customer_id)
_WENT_IDLE = select(_c.id).where(
    _c.active_at >= bindparam("start"),
    _c.active_at <= bindparam("end"),
    _c.draft.is_(None),
    _c.email.is_not(None) | _c.customer_id.is_not(None),
)
_ordered_since = exists().where(
    order_status.c.email == _email, order_status.c.number == orders.c.number, orders.c.placed_at >= _c.active_at
)
_LEFT = (
    select(_c.id, _c.contents, _c.open_checkouts, _email.label("email"))
    .select_from(_addressed)
    .where(among(_c.id, "ids"), _c.active_at <= bindparam("end"), _email.is_not(None), ~_ordered_since)
)
_LATELY = select(_r.cart_id).where(_r.recipient == bindparam("to"), _r.at > bindparam("since")).limit(1)
_PLACED_AT = select(orders.c.placed_at).where(orders.c.id == bindparam("order"))
_NOTE = replacing(cart_reminders)
CART_IS_GONE = ~exists().where(_c.id == _r.cart_id)


def queue_due(ctx: Context, last_run: datetime | None) -> None:
    """Looks at the carts that have become idle since the last run."""
    with ctx.read() as tx:
        shop = profile.current(tx)
        if not (shop.abandoned_cart_emails and (shop.sandbox or relay.is_configured(ctx))):
            return
        required_site(ctx, shop)
        start = max(tx.now - TOO_OLD, last_run - IDLE_FOR) if last_run else tx.now - TOO_OLD
        idle = tx.scalars(_WENT_IDLE, start=start, end=tx.now - IDLE_FOR)
    for first in range(0, len(idle), _BATCH):
        with ctx.read() as tx:
            left = _abandoned(tx, idle[first : first + _BATCH])
        if left:
            with ctx.write() as tx:
                tx.lock(TASK)
                for cart in left:
                    _queue(tx, cart)


def _abandoned(tx: Tx, cart_ids: list[str]) -> list[Row]:
    found = tx.all(_LEFT, ids=cart_ids, end=tx.now - IDLE_FOR)
    return [cart for cart in found if cart.contents.lines and not cart.open_checkouts]


def _queue(tx: Tx, cart: Row) -> None:
    to = opt_outs.fingerprint(tx, cart.email)
    last, lately = tx.get(cart_reminders, cart.id), tx.now - ONE_PER_ADDRESS_IN
    if last and (last.at > lately or not _was_filled_anew(tx, cart.contents, last.at)):
        return
    if not (tx.one(_LATELY, to=to, since=lately) or opt_outs.has_opted_out(tx, to)):
        tx.run(_NOTE, cart_id=cart.id, recipient=to, at=tx.now)
        tasks.enqueue(tx, TASK, {"cart_id": cart.id})


def _was_filled_anew(tx: Tx, contents: Contents, since: datetime) -> bool:
    """A cart keeps its id for good. To its shopper it is another one once it has been ordered or emptied."""
    if all(line.added_at > since for line in contents.lines):
        return True
    return contents.last_order is not None and tx.scalar(_PLACED_AT, order=contents.last_order[1]) > since


def run_task(ctx: Context, task: Task) -> None:
    """Checks again, since a retry may come days later."""
    with ctx.read() as tx:
        shop, left = profile.current(tx), _abandoned(tx, [task.payload["cart_id"]])
        if not (left and shop.abandoned_cart_emails):
            return
        email, to = left[0].email, opt_outs.fingerprint(tx, left[0].email)
        if opt_outs.has_opted_out(tx, to) or (stored := stored_cart.find(tx, left[0].id)) is None:
            return
        gathered, token = current.gather(ctx, tx, stored), opt_outs.token_for(tx, to)
    cart = views.view(gathered)
    if lines := [line for line in cart.lines if line.problem in (None, "short")]:
        values = {"lines": lines, "link": f"{required_site(ctx, shop)}/cart/resume?cart={_to_link(ctx, stored)}"}
        mailing.send(ctx, Letter("cart_reminder", email, values, cart.currency, token), task)


def _to_link(ctx: Context, cart: StoredCart) -> str:
    """A guest cart's id reads its address, and the email may be mistyped or forwarded. So it links to a copy."""
    if cart.customer_id:
        return cart.id
    copy = stored_cart.copy(cart)
    with ctx.write() as tx:
        stored_cart.save(tx, copy, is_new=True)
    return copy.id
