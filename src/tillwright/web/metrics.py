"""`/metrics`: the counters and request times of this server, and gauges read from the database."""

from collections.abc import Iterator, Mapping

from litestar import Response, get
from litestar.handlers import HTTPRouteHandler
from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily

from tillwright.audit import vitals
from tillwright.audit.vitals import Vital
from tillwright.runtime.metrics import ShopMetrics
from tillwright.web.bearer import admin_shop
from tillwright.web.site import AnyRequest, Site

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})


class Metrics:
    def __init__(self, site: Site) -> None:
        self._site, self._counted = site, ShopMetrics(site.shop.ctx.db)
        self._counted.count("checkout_refused", "out_of_stock", 0)  # so that the first one shows as a rise

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        """`route` is a template, never a path."""
        self._counted.time_request(method if method in _METHODS else "other", route, status, seconds)

    def handlers(self) -> list[HTTPRouteHandler]:
        def render(request: AnyRequest) -> bytes:
            admin_shop(self._site, request, "metrics")
            return generate_latest(self)

        @get("/metrics")
        async def metrics(request: AnyRequest) -> Response[bytes]:
            text = await self._site.run(lambda: render(request))
            return Response(text, media_type="text/plain; version=0.0.4", headers={"cache-control": "no-store"})

        return [metrics]

    def collect(self) -> Iterator[Metric]:
        yield from self._counted.collect()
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
