"""Buyers over HTTP who repeat a step until it is answered, and remember what they were told."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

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
        self.given = {}  # by gift card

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

    def _fill_cart(self, n, lines):
        cart = f"/api/store/carts/{self._must(n, 'POST', '/api/store/carts', json={'lines': units(**lines)})['id']}"
        details = {"email": f"buyer{n}@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}
        return cart, self._must(n, "PATCH", cart, json=details)["totals"]["total"]

    def _pay(self, n, checkout):
        """On the provider's page, if there is one. Returns the order's id."""
        self.accepted[checkout["id"]] = checkout["to_pay"]
        if url := checkout["payment_url"]:
            form = {"action": "approve"} if checkout["payment_method"] == "paypal" else {"card": GOOD_CARD}
            paid = self._ask(n, "POST", httpx.URL(url).raw_path.decode(), data=form)
            assert paid.status_code == 303, paid.text
            checkout = self._must(n, "POST", f"/api/store/checkouts/{checkout['id']}/confirm")
        assert checkout["order_id"], checkout
        return checkout["order_id"]

    def buy(self, n, lines):
        cart, total = self._fill_cart(n, lines)
        request = {"expected_total": total, "payment_method": "stripe" if n % 2 else "manual"}
        reply = self._ask(n, "POST", f"{cart}/checkout", json=request)
        if reply.status_code == 409 and reply.json()["code"] == "out_of_stock":
            self.sold_out.append(n)
            return
        assert reply.is_success, reply.text
        order_id = self._pay(n, reply.json())
        self.orders[order_id] = total
        if self._admin and n % 4 == 1:
            self._send_and_refund(n, f"/api/admin/orders/{order_id}")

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


class ChangingBuyers(Buyers):
    """Each pays with two gift cards and a provider, has goods added, pays for them by link, and has some removed."""

    STEPS = ("split checkout", "split payment", "addition", "link payment", "removal")

    def __init__(self, nodes, admin_key):
        super().__init__(nodes, admin_key)
        self.edits = {}  # by order
        self._begun = {step: threading.Event() for step in self.STEPS}

    def wait_for_start_of(self, step):
        self._begun[step].clear()
        assert self._begun[step].wait(PATIENCE_SECONDS), step

    def buy(self, n, lines):
        (cart, total), method = self._fill_cart(n, lines), {"payment_method": "stripe" if n % 2 else "paypal"}
        for amount in (700, 300):
            card = self._must(
                n, "POST", "/api/admin/gift-cards", self._admin, json={"amount": amount, "currency": "GBP"}
            )
            self.given[card["id"]] = amount
            self._must(n, "POST", f"{cart}/gift-cards", json={"code": card["code"]})
        self._begun["split checkout"].set()
        checkout = self._must(n, "POST", f"{cart}/checkout", json={"expected_total": total} | method)
        self._begun["split payment"].set()
        order_id = self._pay(n, checkout)
        order = f"/api/admin/orders/{order_id}"
        self._begun["addition"].set()
        added = self._must(n, "POST", f"{order}/edits", self._admin, json={"add": units(A=1)})
        asked = {"expected_amount": added["to_pay"]} | method
        link = self._must(n, "POST", f"/api/store/orders/{order_id}/pay", json=asked)
        self._begun["link payment"].set()
        assert self._pay(n, link) == order_id
        wait_until(lambda: not self._must(n, "POST", f"{order}/capture", self._admin)["money"]["outstanding"])
        self._begun["removal"].set()
        removed = self._must(n, "POST", f"{order}/edits", self._admin, json={"remove": units(B=2)})
        self.refunds.append(removed["refund_id"])
        self.edits[order_id] = [added["id"], removed["id"]]
        self.orders[order_id] = total
