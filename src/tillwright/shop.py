"""The library's front door."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self, TypedDict, Unpack

from tillwright import profile
from tillwright.errors import SetupError
from tillwright.facade import (
    after_sale,
    auditing,
    drafting,
    gift_cards,
    notifying,
    operations,
    reporting,
    selling,
    setup,
    transferring,
)
from tillwright.inventory import locations
from tillwright.payments import registry
from tillwright.payments.provider import Provider
from tillwright.pricing import STAGES, Stage, TaxProvider
from tillwright.runtime.clock import Clock, system_clock
from tillwright.runtime.context import Context
from tillwright.runtime.db import Database, migrate
from tillwright.runtime.db.backup import back_up
from tillwright.runtime.settings import Settings
from tillwright.runtime.throttle import Throttle
from tillwright.runtime.validation import checked


class Options(TypedDict, total=False):
    settings: Settings  # default: from the TILLWRIGHT_* variables
    clock: Clock
    stages: Sequence[Stage]
    tax_provider: TaxProvider
    providers: Sequence[Provider]  # beside the built-in ones


class Shop:
    """Every use case, in groups. One instance serves any number of threads."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.store = selling.Store(ctx)
        self.carts = selling.Carts(ctx)
        self.checkout = selling.Checkouts(ctx)
        self.accounts = selling.Accounts(ctx)
        self.profile = setup.Profile(ctx)
        self.products = setup.Products(ctx)
        self.skus = setup.Skus(ctx)
        self.collections = setup.Collections(ctx)
        self.locations = setup.Locations(ctx)
        self.tax_rates = setup.TaxRates(ctx)
        self.shipping_methods = setup.ShippingMethods(ctx)
        self.promotions = setup.Promotions(ctx)
        self.customers = setup.Customers(ctx)
        self.gift_cards = gift_cards.GiftCards(ctx)
        self.keys = setup.Keys(ctx)
        self.staff = setup.Staff(ctx)
        self.orders = after_sale.Orders(ctx)
        self.drafts = drafting.Drafts(ctx)
        self.shipments = after_sale.Shipments(ctx)
        self.returns = after_sale.Returns(ctx)
        self.refunds = after_sale.Refunds(ctx)
        self.mail = notifying.Mail(ctx)
        self.webhooks = notifying.Webhooks(ctx)
        self.invoices = notifying.Invoices(ctx)
        self.imports = transferring.Imports(ctx)
        self.exports = transferring.Exports(ctx)
        self.privacy = transferring.Privacy(ctx)
        self.reports = reporting.Reports(ctx)
        self.audit = auditing.Audit(ctx)
        self.alerts = operations.Alerts(ctx)
        self.events = operations.Events(ctx)
        self.jobs = operations.Jobs(ctx)

    @classmethod
    def open(cls, url: str | None = None, **options: Unpack[Options]) -> Self:
        """Opens the shop in a database, by default the one TILLWRIGHT_DATABASE_URL names."""
        ctx = _context(url, options)
        try:
            migrate.require_current(migrate.stored_format(ctx.db))
            return cls(replace(ctx, providers=registry.assemble(ctx, options.get("providers", ()))))
        finally:  # connections reopen on first use, which may be after a fork that Python is not told of
            ctx.db.close()

    @classmethod
    def create(
        cls,
        url: str | None = None,
        *,
        currency: str,
        country: str,
        sandbox: bool = False,
        name: str = "My shop",
        **options: Unpack[Options],
    ) -> Self:
        """Makes an empty shop with one location, `main`. Sandbox or live is fixed for the database's life."""
        chosen = checked(profile.new_profile(name, currency, country, sandbox), profile.Profile)
        ctx = _context(url, options)
        try:
            if migrate.stored_format(ctx.db) is None:
                migrate.migrate(ctx.db)
            migrate.require_current(migrate.stored_format(ctx.db))
            with ctx.write() as tx:
                profile.create(tx, chosen)
                locations.add(tx, locations.Location(locations.MAIN, "Main"))
        finally:
            ctx.db.close()
        return cls.open(url, **options)

    def acting_as(self, actor: str | None, *, read_only: bool = False) -> "Shop":
        """The same shop, recording this name against whatever is done through it. `read_only` hides drafts' links."""
        return Shop(replace(self.ctx, actor=actor, read_only=read_only))

    def back_up(self, target: str | Path) -> None:
        """Copies a SQLite shop to a new file, while it goes on selling."""
        back_up(self.ctx.db, Path(target))

    def close(self) -> None:
        self.ctx.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _context(url: str | None, options: Options) -> Context:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        known = ", ".join(Options.__annotations__)
        raise SetupError(f"A shop has no option {unknown[0]!r}. Its options are: {known}.")
    settings = options.get("settings") or Settings.from_env()
    return Context(
        db=Database(url or settings.database_url, settings.database_connections),
        clock=options.get("clock", system_clock),
        settings=settings,
        throttle=Throttle(settings),
        providers={},
        stages=tuple(options.get("stages", STAGES)),
        tax_provider=options.get("tax_provider"),
    )
