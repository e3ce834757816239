"""What a process counts for Prometheus.

With several workers, `prometheus_client` keeps one value for each name and set of labels in a file of the process. So
each metric exists once in a process, and a `shop` label keeps shops apart. None is in the default registry, which
belongs to the host app.
"""

import hashlib
from collections.abc import Iterator
from functools import cache

from prometheus_client import Counter, Histogram, Metric, values
from prometheus_client.multiprocess import MultiProcessCollector

from tillwright.runtime.db import Database

_REQUEST_SECONDS = Histogram(
    "tillwright_request_seconds",
    "Time to answer",
    ("shop", "method", "route", "status"),
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0),
    registry=None,
)
_COUNTERS = {
    "checkout_refused": Counter(
        "tillwright_checkouts_refused", "Checkouts that did not start", ("shop", "code"), registry=None
    ),
}

_timer = cache(_REQUEST_SECONDS.labels)  # the labels are few, and looking them up takes a lock


class ShopMetrics:
    """One shop's part of each metric. A shop is known by its database, which is the same in every worker."""

    def __init__(self, db: Database) -> None:
        self._shop = hashlib.sha256(db.url.render_as_string(hide_password=True).encode()).hexdigest()[:12]

    def count(self, name: str, label: str, amount: int = 1) -> None:
        _COUNTERS[name].labels(self._shop, label).inc(amount)

    def time_request(self, method: str, route: str, status: int, seconds: float) -> None:
        _timer(self._shop, method, route, status).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        for family in _of_every_shop():
            own = Metric(family.name, family.documentation, family.type)
            for sample in family.samples:
                labels = dict(sample.labels)
                # Several workers give no `_created` series, so one does not either.
                if labels.pop("shop") == self._shop and not sample.name.endswith("_created"):
                    own.add_sample(sample.name, labels, sample.value)
            yield own


def _of_every_shop() -> list[Metric]:
    metrics = (_REQUEST_SECONDS, *_COUNTERS.values())
    if values.ValueClass is values.MutexValue:  # the library's choice for a single process
        return [family for metric in metrics for family in metric.collect()]
    names = {family.name for metric in metrics for family in metric.describe()}
    of_every_worker = MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
    return [family for family in of_every_worker if family.name in names]
