"""What every use case is given as its first argument."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tillwright.runtime.clock import Clock
from tillwright.runtime.db import Database, Tx
from tillwright.runtime.settings import Settings
from tillwright.runtime.throttle import Throttle

if TYPE_CHECKING:
    from tillwright.payments.provider import Provider
    from tillwright.pricing import Stage, TaxProvider


@dataclass(frozen=True, slots=True)
class Context:
    db: Database
    clock: Clock
    settings: Settings
    throttle: Throttle
    providers: "Mapping[str, Provider]"  # by name, in the order they are offered
    stages: "tuple[Stage, ...]"
    tax_provider: "TaxProvider | None"
    actor: str | None = None  # the member of staff or API key at work; None for shoppers and jobs
    read_only: bool = False  # the actor may only look, so is shown no link that would let them do more

    def tally(self, name: Literal["checkout_refused"], label: str) -> None:
        from tillwright.runtime.metrics import ShopMetrics  # slow to import, and most commands count nothing

        ShopMetrics(self.db).count(name, label)

    def read(self) -> AbstractContextManager[Tx]:
        """A consistent view that cannot write."""
        return self.db.transaction(self.clock, self.actor, write=False)

    def write(self) -> AbstractContextManager[Tx]:
        return self.db.transaction(self.clock, self.actor, write=True)
