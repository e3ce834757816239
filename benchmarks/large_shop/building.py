"""The steps of building a large shop, and the totals that must follow the copied rows."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, func, select, text

from benchmarks.buying import Buyer
from benchmarks.databases import analyze_filled_tables
from benchmarks.large_shop import history
from benchmarks.large_shop.copying import Copies, copy_rows, count_rows
from benchmarks.large_shop.goods import add_goods
from benchmarks.tillwright.command_line import CommandLine
from benchmarks.tillwright.seeding import seed_tillwright
from tillwright import Settings, Shop
from tillwright.cli.demo import sandbox_payments
from tillwright.inventory.tables import movements, stock
from tillwright.reports.sales import roll_up
from tillwright.runtime.clock import ManualClock, system_clock
from tillwright.runtime.db import Database
from tillwright.runtime.db.schema import metadata
from tillwright.runtime.outbox.events import Event, event_feed, events

ORIGINALS = 250
LONGEST_HISTORY = timedelta(days=365)
_SETTINGS = Settings(public_url="https://shop.example.com", client_limits="off")
_COUNTS = ("on_hand", "held", "committed")


def build(url: str, skus: int, orders: int, say: Callable[[str], None]) -> None:
    originals = min(ORIGINALS, orders // 4)
    periods = orders // originals  # the originals, each copy, then the newest
    period = timedelta(seconds=min(LONGEST_HISTORY / periods, timedelta(days=1)).total_seconds() // 1)
    clock = ManualClock(system_clock() - period * periods)

    say(f"Adding {skus:,} SKUs")
    with tempfile.TemporaryDirectory() as logs:
        seed_tillwright(CommandLine(url, Path.cwd()), (), Path(logs) / "server.log")
    with _buying(url, clock) as buyer:
        shop = buyer.shop
        add_goods(shop, skus)
        with shop.ctx.db.engine.connect() as connection:
            before = count_rows(connection)
        say(f"Placing {originals} orders to copy")
        with history.marked_ids():
            history.trade(buyer, clock, history.SETTLED, originals, period, history.MARK)
        copies = Copies(periods - 2, period, timedelta(days=shop.profile.get().checkout_retention_days))
        _multiply_totals(shop, copies)

    with _loading(url) as connection:
        copy_rows(connection, before, copies, say)
        connection.execute(event_feed.update().values(position=select(func.max(events.c.position)).scalar_subquery()))

    newest = orders - originals * (periods - 1)
    say(f"Placing the newest {newest} orders")
    clock.now = system_clock() - period
    with _buying(url, clock) as buyer:
        if not buyer.shop.ctx.db.is_sqlite:
            analyze_filled_tables(url)
        history.trade(buyer, clock, history.NEWEST, newest, period)


@contextmanager
def _buying(url: str, clock: ManualClock) -> Iterator[Buyer]:
    with Shop.open(url, settings=_SETTINGS, clock=clock) as shop, sandbox_payments(shop) as pay:
        yield Buyer(shop, pay)


def _multiply_totals(shop: Shop, copies: Copies) -> None:
    """Stock counts and daily sales, as they will be once every copy is there."""
    m = movements.c
    sums = (func.sum(m[name]).label(name) for name in _COUNTS)
    moved = select(m.sku, m.location, *sums).where(m.reference.is_not(None)).group_by(m.sku, m.location)
    add = (
        stock.update()
        .where(stock.c.sku == bindparam("of"), stock.c.location == bindparam("at"))
        .values({name: stock.c[name] + bindparam(f"more_{name}") for name in _COUNTS})
    )
    with shop.ctx.write() as tx:
        for sku, location, *changes in tx.all(moved):
            more = {f"more_{name}": int(change) * copies.count for name, change in zip(_COUNTS, changes, strict=True)}
            tx.run(add, of=sku, at=location, **more)
        sales = [Event(*row) for row in tx.all(select(events)) if row.type.startswith(("order.placed", "refund."))]
        for n in range(1, copies.count + 1):
            roll_up(tx, [replace(event, at=event.at + copies.apart * n) for event in sales])


@contextmanager
def _loading(url: str) -> Iterator[Connection]:
    """One transaction, without the checks and journal that only slow the filling of a throwaway database."""
    with closing(Database(url)) as db, db.engine.connect() as connection:
        if db.is_sqlite:
            first: Sequence[str] = [
                f"PRAGMA {pragma}" for pragma in ("journal_mode=MEMORY", "foreign_keys=OFF", "cache_size=-500000")
            ]
            last: Sequence[str] = ()
        else:
            first, last = _around_postgresql(connection)
        for statement in (*first, "BEGIN"):
            connection.execute(text(statement))
        yield connection
        for statement in (*last, "COMMIT"):
            connection.execute(text(statement))


def _around_postgresql(connection: Connection) -> tuple[list[str], list[str]]:
    """Foreign keys are checked once at the end, and sequences moved past the copies."""
    listed = (
        "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'"
    )
    keys = connection.execute(text(listed)).all()
    first = [f'ALTER TABLE {table} DROP CONSTRAINT "{name}"' for table, name, _ in keys]
    last = [f'ALTER TABLE {table} ADD CONSTRAINT "{name}" {definition}' for table, name, definition in keys]
    for table in metadata.sorted_tables:
        if (serial := table.autoincrement_column) is not None:
            sequence = f"pg_get_serial_sequence('{table.name}', '{serial.name}')"
            last.append(f"SELECT setval({sequence}, max({serial.name})) FROM {table.name}")
    return ["SET maintenance_work_mem = '512MB'", *first], last
