"""A shop to look around, from one command."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

import click

from tillwright.cli.opening import upgrade_database
from tillwright.errors import NotFound, NotSignedIn, SetupError

if TYPE_CHECKING:
    import socket

    from tillwright.demo.trading import Pay
    from tillwright.shop import Shop

_LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help=f"By default {USUAL_PORT}, or any free one if it is taken.")
def demo(port: int | None) -> None:
    """Serve a sandbox shop, first making a sample one if none is there."""
    from tillwright.cli import server

    os.environ.setdefault("TILLWRIGHT_LOG_LEVEL", "warning")  # a line for each request would bury the password
    with listen(port) as listener:
        address = server.address(listener)
        with _open_or_build(address) as shop:
            greeting = _greeting(shop, address)
        server.serve(listener, greeting=greeting)


def listen(port: int | None) -> "socket.socket":
    from tillwright.cli import server

    if port is not None:
        return server.listen(_LOOPBACK, port)
    try:
        return server.listen(_LOOPBACK, USUAL_PORT)
    except SetupError:
        return server.listen(_LOOPBACK, 0)


def _open_or_build(address: str) -> "Shop":
    from tillwright.demo.building import build
    from tillwright.runtime.settings import Settings
    from tillwright.shop import Shop

    settings = Settings.from_env()
    try:
        return Shop.open()
    except SetupError as error:
        if error.code == "no_shop":
            build(settings.database_url, settings.public_url or address, sandbox_payments)
        elif error.code == "old_format" and _holds_sandbox_shop(settings.database_url):
            upgrade_database()
        else:
            raise
    return Shop.open()


def _holds_sandbox_shop(database_url: str) -> bool:
    """Whatever its format. A live shop may have servers running, so only its operator upgrades it."""
    import json

    from tillwright.runtime.db import Database

    with closing(Database(database_url)) as db, db.engine.connect() as connection:
        return all(json.loads(row.profile)["sandbox"] for row in connection.exec_driver_sql("SELECT profile FROM shop"))


@contextmanager
def sandbox_payments(shop: "Shop") -> Iterator["Pay"]:
    """Runs the shop's sandbox without its background thread, so that nothing moves but by the shop's clock."""
    from tillwright import profile
    from tillwright.cli.local_stripe import sandbox_for

    with closing(sandbox_for(shop)) as sandbox, sandbox.serve() as url:
        profile.announce_sandbox(shop.ctx, url)
        yield sandbox.pay


def _greeting(shop: "Shop", address: str) -> str:
    from tillwright.demo.building import UNFINISHED
    from tillwright.demo.trading import TEST_CARD

    found = shop.profile.get()
    elsewhere = "set TILLWRIGHT_DATABASE_URL to a new place, such as sqlite:///demo.db."
    if not found.sandbox:
        raise SetupError(
            f'"{found.name}" is a live shop, and the demo serves only sandbox shops. To see it, {elsewhere}'
        )
    if UNFINISHED in (found.name, found.tagline):
        raise SetupError(f"The sample shop in this database was never finished. Empty the database, or {elsewhere}")
    codes = [promotion for promotion in shop.promotions.list().items if promotion.code and promotion.active]
    rows = [
        ("Storefront", address),
        ("Back office", f"{address}/admin"),
        *_sign_in(shop),
        ("Test card", " ".join(TEST_CARD[at : at + 4] for at in range(0, 16, 4))),
        *(("Code to try", f"{promotion.code} ({promotion.name})") for promotion in codes[-1:]),
        *_gift_card(shop),
    ]
    table = "\n".join(f"  {label:<13}{value}" for label, value in rows)
    return f"{found.name} is open. It is a sandbox shop, so no real money moves.\n\n{table}\n\nPress Ctrl+C to stop."


def _gift_card(shop: "Shop") -> list[tuple[str, str]]:
    from tillwright.demo.building import gift_card_code
    from tillwright.values.money import format_money

    with suppress(NotFound):  # in a shop that is not the sample
        card = shop.store.gift_card_balance(code := gift_card_code(shop))
        if card.state == "active":
            return [("Gift card", f"{code} ({format_money(card.balance, card.currency)} left)")]
    return []


def _sign_in(shop: "Shop") -> list[tuple[str, str]]:
    from tillwright.demo.building import OWNER, owner_password

    password = owner_password(shop)
    try:
        shop.staff.sign_out(shop.staff.sign_in(OWNER, password))
    except NotSignedIn:
        if staff := shop.staff.list():
            email = staff[0].email
            return [("Sign in as", email), ("Password", f"your own; to reset it: tillwright staff password {email}")]
        return [("Sign in", "after running: tillwright staff add EMAIL")]
    return [("Sign in as", OWNER), ("Password", password)]


COMMANDS = (demo,)
