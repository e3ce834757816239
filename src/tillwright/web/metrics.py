"""Prometheus metrics. Counters and request times are this process's own; gauges are read from the database."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

from litestar import Response, get
from litestar.handlers import HTTPRouteHandler

from tillwright.audit import vitals
from tillwright.audit.vitals import Vital
from tillwright.web.api.endpoint import admin_shop
from tillwright.web.site import AnyRequest, Site

if TYPE_CHECKING:
    from prometheus_client import Metric

_BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})


@dataclass(slots=True)
class _Times:
    buckets: list[int] = field(default_factory=lambda: [0] * (len(_BOUNDS) + 1))
    seconds: float = 0


class Metrics:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._requests: defaultdict[tuple[str, str, int], _Times] = defaultdict(_Times)

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        """Called only on the event loop, so it needs no lock. `route` is a template, never a path."""
        times = self._requests[method if method in _METHODS else "other", route, status]
        times.buckets[bisect_left(_BOUNDS, seconds)] += 1
        times.seconds += seconds

    def handlers(self) -> list[HTTPRouteHandler]:
        def render(request: AnyRequest) -> bytes:
            admin_shop(self._site, request, "metrics")
            from prometheus_client import generate_latest

            return generate_latest(self)

        @get("/metrics")
        async def metrics(request: AnyRequest) -> Response[bytes]:
            text = await self._site.run(lambda: render(request))
            return Response(text, media_type="text/plain; version=0.0.4", headers={"cache-control": "no-store"})

        return [metrics]

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

        labels, bounds = ("method", "route", "status"), [*map(str, _BOUNDS), "+Inf"]
        requests = HistogramMetricFamily("tillwright_request_seconds", "Time to answer", labels=labels)
        for key, times in self._requests.copy().items():
            buckets = list(zip(bounds, accumulate(times.buckets.copy()), strict=True))
            requests.add_metric([str(label) for label in key], buckets, times.seconds)
        yield requests

        refused = CounterMetricFamily("tillwright_checkouts_refused", "Checkouts that did not start", labels=["code"])
        counts = {("checkout_refused", "out_of_stock"): 0} | dict(self._site.shop.ctx.counts)
        for (name, code), count in counts.items():
            if name == "checkout_refused":
                refused.add_metric([code], count)
        yield refused

        for vital in self._vitals():
            name = f"tillwright_{vital.name}"
            if isinstance(vital.value, Mapping):
                gauge = GaugeMetricFamily(name, vital.meaning, labels=[str(vital.label)])
                for label, value in vital.value.items():
                    gauge.add_metric([label], value)
                yield gauge
            else:
                yield GaugeMetricFamily(name, vital.meaning, vital.value)

    def _vitals(self) -> list[Vital]:
        shop = self._site.shop
        jobs = {job.name: vitals.age(shop.ctx.clock(), job.last_success_at) for job in shop.jobs.status().jobs}
        with shop.ctx.read() as tx:
            return [*vitals.read(tx), Vital("job_age_seconds", "Time since each job last succeeded", jobs, "job_name")]
