"""Buyers over HTTP who repeat a step until it is answered, and remember what they were told."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlsplit

import httpx

from tests.support.market import ADDRESS, key, units
from tests.support.servers import wait_until
from tillwright.sandbox.stripe.cards import GOOD_CARD

PATIENCE_SECONDS = 120
MOST_PURCHASES = 20_000


class Buyers:
    def __init__(self, nodes, admin_key=None):
        """`nodes` are tried in turn, as by a load balancer. With a key, some orders are also sent and refunded."""
        self._nodes, self._admin = nodes, admin_key and {"Authorization": f"Bearer {admin_key}"}
        self._http = httpx.Client(timeout=60, trust_env=False)
        self.orders, self.accepted, self.refunds = {}, {}, []  # the first two give totals, by id
        self.sold_out, self.interrupted = [], Counter()

    def _ask(self, n, method, path, headers=None, **body):
        headers = {"Idempotency-Key": key(), "X-Forwarded-For": f"192.0.2.{n % 250}"} | (headers or {})
        give_up = time.monotonic() + PATIENCE_SECONDS
        for attempt in count(n):
            try:
                url = self._nodes[attempt % len(self._nodes)] + path
                reply = self._http.request(method, url, headers=headers, **body)
                # The sandbox answers 500 when its database is away, as Stripe would. The shop may only answer 503.
                if reply.status_code != (500 if path.startswith("/sandbox/") else 503):
                    return reply
                self.interrupted[reply.status_code] += 1
            except httpx.TransportError as error:
                self.interrupted[type(error).__name__] += 1
            assert time.monotonic() < give_up, f"{path} was never answered"
            time.sleep(0.1)
        return None

    def _must(self, *request, **options):
        reply = self._ask(*request, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def buy(self, n, lines):
        cart = f"/api/store/carts/{self._must(n, 'POST', '/api/store/carts', json={'lines': units(**lines)})['id']}"
        details = {"email": f"buyer{n}@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
        total = self._must(n, "PATCH", cart, json=details)["totals"]["total"]
        request = {"expected_total": total, "payment_method": "stripe" if n % 2 else "manual"}
        reply = self._ask(n, "POST", f"{cart}/checkout", json=request)
        if reply.status_code == 409 and reply.json()["code"] == "out_of_stock":
            self.sold_out.append(n)
            return
        assert reply.is_success, reply.text
        checkout = reply.json()
        self.accepted[checkout["id"]] = total
        if checkout["payment_url"]:
            paid = self._ask(n, "POST", urlsplit(checkout["payment_url"]).path, data={"card": GOOD_CARD})
            assert paid.status_code == 303, paid.text
            checkout = self._must(n, "POST", f"/api/store/checkouts/{checkout['id']}/confirm")
        assert checkout["order_id"], checkout
        self.orders[checkout["order_id"]] = total
        if self._admin and n % 4 == 1:
            self._send_and_refund(n, f"/api/admin/orders/{checkout['order_id']}")

    def _send_and_refund(self, n, order):
        parcel = self._must(n, "POST", f"{order}/shipments", self._admin, json={})["id"]
        dispatch = ("POST", f"/api/admin/shipments/{parcel}/dispatch", self._admin)
        wait_until(lambda: self._must(n, *dispatch)["state"] == "dispatched")
        self.refunds.append(self._must(n, "POST", f"{order}/refunds", self._admin, json={"amount": 100})["id"])

    @contextmanager
    def buying(self, lines, threads=6, purchases=None):
        """Buys until the block ends, or else makes that many attempts. Gives a way to wait for more orders."""
        numbers, stop = iter(range(purchases or MOST_PURCHASES)), threading.Event()

        def keep_buying():
            while not stop.is_set() and (n := next(numbers, None)) is not None:
                self.buy(n, lines)

        def wait_for(more):
            wanted = len(self.orders) + more
            wait_until(lambda: len(self.orders) >= wanted or any(b.done() and b.result() for b in buyers), 120)

        with self._http, ThreadPoolExecutor(threads) as pool:
            buyers = [pool.submit(keep_buying) for _ in range(threads)]
            try:
                yield wait_for
            finally:
                if purchases is None:
                    stop.set()
        for buyer in buyers:
            buyer.result()
