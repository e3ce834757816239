"""Makes the sample shop, so that an interrupted attempt is never taken for a finished one."""

import textwrap
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from tillwright import profile
from tillwright.demo.stocking import read_sample, stock
from tillwright.demo.trading import Pay, trade
from tillwright.errors import SetupError
from tillwright.runtime.clock import ManualClock, system_clock
from tillwright.runtime.db.database import parse_url
from tillwright.runtime.settings import Settings
from tillwright.shop import Shop

Payments = Callable[[Shop], AbstractContextManager[Pay]]  # runs the shop's sandbox for the length of a block

NAME = "Fern & Kiln"
# Its name when it is created. Invoices need the real one, so it is then the tagline until the last transaction.
UNFINISHED = "Unfinished sample shop"
OWNER = "owner@example.com"


def build(database_url: str, public_url: str, payments: Payments) -> None:
    """A new SQLite file is built aside and appears only when it is whole."""
    url = parse_url(database_url)
    target = Path(url.database or "")
    if url.drivername != "sqlite" or target.exists():
        _build_in(database_url, public_url, payments)
        return
    try:
        with TemporaryDirectory(prefix=f"{target.name}.", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            _build_in(f"sqlite:///{draft}", public_url, payments)
            if target.exists():
                raise SetupError(f"Another program created {target} meanwhile. Run this again.")
            for leftover in ("-wal", "-shm", ".sandbox-wal", ".sandbox-shm"):  # of a shop that was deleted
                Path(f"{target}{leftover}").unlink(missing_ok=True)
            for file in sorted(Path(folder).iterdir(), reverse=True):  # the shop's own file last
                file.replace(target.with_name(file.name))
    except OSError as error:
        raise SetupError(f"Cannot create {target}: {error.strerror}") from error


def owner_password(shop: Shop) -> str:
    """Different for every shop, and known to whoever can read its database, so later runs can show it again."""
    with shop.ctx.read() as tx:
        return profile.key_for(tx, "sample owner")[:12]


def gift_card_code(shop: Shop) -> str:
    """Made as the password is, since a card's code is not stored."""
    with shop.ctx.read() as tx:
        return "-".join(textwrap.wrap(profile.key_for(tx, "sample gift card")[:20].upper(), 4))


def _build_in(database_url: str, public_url: str, payments: Payments) -> None:
    now = system_clock()
    clock = ManualClock(now - timedelta(days=30))
    settings = Settings(public_url=public_url, client_limits="off")  # none of the operator's mail or Redis servers
    with Shop.create(
        database_url, currency="GBP", country="GB", sandbox=True, name=UNFINISHED, settings=settings, clock=clock
    ) as shop:
        as_owner, sample = shop.acting_as(OWNER), read_sample()
        as_owner.profile.update(sample["profile"] | {"name": NAME, "tagline": UNFINISHED})
        stock(as_owner, sample)
        shop.staff.add(OWNER, owner_password(shop), role="owner")
        as_owner.imports.gift_cards(f"code,balance,note\n{gift_card_code(shop)},40.00,The card to try\n".encode())
        with payments(shop) as pay:
            trade(as_owner, clock, pay, now)
        for draft in sample["drafts"]:
            as_owner.drafts.create(draft)
        shop.profile.update({"tagline": sample["profile"]["tagline"]})
