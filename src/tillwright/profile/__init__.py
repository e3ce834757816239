"""The merchant's choices for the shop. What an operator sets for a process is in `settings`."""

import hmac
import secrets
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from sqlalchemy import BigInteger, Table, Text

from tillwright.errors import InvalidInput, SetupError
from tillwright.pricing import Place, Rules, TaxProvider
from tillwright.profile import names
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.db.rules import cached_rules, edit_rules, rules_version
from tillwright.runtime.db.schema import Json, column, metadata
from tillwright.runtime.outbox import events
from tillwright.runtime.validation import Changes, PatchOf, check_currencies
from tillwright.values import time_zones
from tillwright.values.addresses import Address, check_address, check_email, country_code, place_of
from tillwright.values.fields import Color, Currency, Label, Limits, Link, Name, Note, Record, WebAddress

# Where shelf prices customarily leave tax to be added at the till.
_TAX_ADDED_IN = frozenset({"US", "CA", "PR", "GU", "VI", "AS", "MP"})
Days = Annotated[int, Limits(ge=1, le=3650)]


class Profile(Record, frozen=True, kw_only=True):
    name: Name = "My shop"
    currency: Currency
    country: Label
    sandbox: bool
    locale: Label = "en"
    time_zone: Label = time_zones.UNCHOSEN
    address: Address | None = None
    email: Label | None = None  # shown to shoppers, and told of alerts
    tax_number: Label | None = None
    prices_include_tax: bool
    tax_rounding: Literal["rate", "line"] = "rate"
    constant_net: bool = False
    capture: Literal["dispatch", "checkout"] = "dispatch"
    paypal: bool = False
    manual_payment: bool = False
    manual_payment_instructions: Note = ""
    manual_payment_days: Days = 14
    # One client's unpaid holds and orders may take more than half the stock of this many SKUs.
    unpaid_sku_limit: Annotated[int, Limits(ge=1, le=10**6)] = 20
    trusted_groups: Annotated[tuple[Name, ...], Limits(max_length=100)] = ()  # of customers, who have no such limit
    payment_link_days: Days = 3  # after which an addition to an order lapses unpaid
    shoppers_change_orders: bool = True  # cancel, or correct the address, until it is packed
    return_window_days: Annotated[int, Limits(ge=0, le=3650)] = 30
    checkout_retention_days: Annotated[int, Limits(ge=35, le=3650)] = 90
    new_order_emails: bool = True  # to `email`
    abandoned_cart_emails: bool = False
    storefront_url: WebAddress | None = None
    allowed_origins: Annotated[tuple[WebAddress, ...], Limits(max_length=100)] = ()
    tagline: Label = ""
    logo_url: Link | None = None
    accent_color: Color = "#1f4d3f"
    background_color: Color = "#faf8f4"

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def home(self) -> Place:
        return place_of(self.address) if self.address else Place(self.country)

    def pricing_rules(self, tax: TaxProvider, **others: Any) -> Rules:
        return Rules(
            tax=tax,
            home=self.home(),
            prices_include_tax=self.prices_include_tax,
            tax_rounding=self.tax_rounding,
            constant_net=self.constant_net,
            **others,
        )


shop = Table(
    "shop",
    metadata,
    column("id", BigInteger, primary_key=True, autoincrement=False),
    column("profile", Json(Profile)),
    column("secret", Text),
    column("sandbox_url", Text, nullable=True),  # where the sandbox last ran, for other processes
)


class _ShopRow(msgspec.Struct, frozen=True):
    id: int
    profile: Profile
    secret: str
    sandbox_url: str | None


@cached_rules
def _row(tx: Tx) -> _ShopRow:
    row = tx.get(shop, 1)
    if row is None:
        raise SetupError("There is no shop in this database. Create one with `tillwright init`.", code="no_shop")
    tx.shared.secret = row.secret
    return _ShopRow(*row)


def current(tx: Tx) -> Profile:
    return _row(tx).profile


def key_for(source: Tx | Context, purpose: str) -> str:
    """A secret that is the same on every node, and tells nothing of those for other purposes."""
    return hmac.new(_secret(source).encode(), purpose.encode(), "sha256").hexdigest()[:40]


def _secret(source: Tx | Context) -> str:
    if isinstance(source, Tx):
        return source.shared.secret or _row(source).secret
    if known := source.db.shared.secret:
        return known
    with source.read() as tx:
        return _secret(tx)


def sandbox_url(tx: Tx) -> str | None:
    return _row(tx).sandbox_url


def announce_sandbox(ctx: Context, url: str) -> None:
    with ctx.write() as tx:
        edit_rules(tx)
        tx.update(shop, 1, sandbox_url=url)


def storefront_url(ctx: Context, profile: Profile) -> str | None:
    """Where payment pages send shoppers back to, and where emails link."""
    url = profile.storefront_url or ctx.settings.public_url
    return url and url.rstrip("/")


def new_profile(name: str, currency: str, country: str, sandbox: bool) -> Profile:
    from babel import Locale, UnknownLocaleError

    currency, country = currency.strip().upper(), country_code(country)
    check_currencies([currency], "currency")
    try:
        locale = str(Locale("en", country))
    except UnknownLocaleError:
        locale = "en"
    return Profile(
        name=name,
        currency=currency,
        country=country,
        sandbox=sandbox,
        locale=locale,
        time_zone=time_zones.usual_in(country),
        prices_include_tax=country not in _TAX_ADDED_IN,
    )


def create(tx: Tx, profile: Profile) -> None:
    if tx.get(shop, 1):
        raise SetupError("This database already holds a shop.", code="shop_exists")
    tx.insert(shop, id=1, profile=profile, secret=secrets.token_hex(32))
    tx.insert(rules_version, version=secrets.token_hex(8))
    tx.insert(events.event_feed, id=1, position=0)


def get(ctx: Context) -> Profile:
    """The shop's settings."""
    with ctx.read() as tx:
        return current(tx)


def update(ctx: Context, changes: Annotated[Changes, PatchOf(Profile, ("sandbox", "currency"))]) -> Profile:
    """Changes the shop's settings."""
    with ctx.write() as tx:
        edit_rules(tx)
        profile = _tidy(msgspec.structs.replace(current(tx), **changes))
        groups = (names.choose(tx, names.CUSTOMER_GROUP, typed, "trusted_groups") for typed in profile.trusted_groups)
        profile = msgspec.structs.replace(profile, trusted_groups=tuple(dict.fromkeys(groups)))
        tx.update(shop, 1, profile=profile)
        events.record(tx, "shop.updated", "shop", fields=sorted(changes))
    return profile


def _tidy(profile: Profile) -> Profile:
    from babel import Locale, UnknownLocaleError

    try:
        locale = str(Locale.parse(profile.locale.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        raise InvalidInput(f"{profile.locale!r} is not a locale such as en_GB.", field="locale") from None
    origins = tuple(origin.rstrip("/").lower() for origin in profile.allowed_origins)
    if any(origin.count("/") != 2 for origin in origins):
        raise InvalidInput("An origin is a scheme and host, with no path.", field="allowed_origins")
    return msgspec.structs.replace(
        profile,
        locale=locale,
        time_zone=time_zones.check_zone(profile.time_zone),
        country=country_code(profile.country),
        allowed_origins=origins,
        address=profile.address and check_address(profile.address),
        email=check_email(profile.email) if profile.email else None,
    )
