"""What every use case is given as its first argument."""

from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING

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
    provider: "Provider | None"
    stages: "tuple[Stage, ...]"
    tax_provider: "TaxProvider | None"
    actor: str | None = None  # the member of staff or API key at work; None for shoppers and jobs
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)  # since this process began, for metrics
    _counting: Lock = field(default_factory=Lock)

    def tally(self, name: str, label: str) -> None:
        with self._counting:
            self.counts[name, label] += 1

    def read(self) -> AbstractContextManager[Tx]:
        """A consistent view that cannot write."""
        return self.db.transaction(self.clock, self.actor, write=False)

    def write(self) -> AbstractContextManager[Tx]:
        return self.db.transaction(self.clock, self.actor, write=True)
