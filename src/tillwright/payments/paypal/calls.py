"""The calls that answer each of the shop's needs."""

from collections.abc import Callable

from msgspec.structs import replace

from tillwright.errors import ProviderUnavailable
from tillwright.payments.paypal import disputes, money, orders, reading
from tillwright.payments.paypal.connection import Connection, Missing
from tillwright.payments.paypal.keys import Keys
from tillwright.payments.paypal.news import News
from tillwright.payments.paypal.resources import Order
from tillwright.payments.provider import ProviderRefused, RemotePayment, RemoteRefund, Session, SessionRequest
from tillwright.pricing import Quote
from tillwright.values.addresses import Address


class Calls:
    def __init__(self, keys: Keys, shop: str, address: Callable[[], str], pause: Callable[[], None]) -> None:
        self._keys, self._shop = keys, shop
        self._paypal = Connection(keys, address, pause)

    def create_session(
        self, checkout_id: str, request: SessionRequest, quote: Quote, deliver_to: Address | None
    ) -> Session:
        order = orders.create(self._paypal, self._shop, checkout_id, request, quote, deliver_to)
        session = reading.session(order, self._keys.mode)
        if session.state == "open" and not session.url:
            raise ProviderUnavailable("PayPal gave no page to pay on. Try again.")
        return session if session.total else replace(self.session(order.id), url=session.url)  # a minimal reply

    def session(self, session_id: str) -> Session:
        try:
            return reading.session(orders.read(self._paypal, session_id), self._keys.mode)
        except Missing:  # an order that is not authorized lapses, and is forgotten
            return Session(session_id, "expired")

    def accept(self, session_id: str, checkout_id: str) -> Session:
        try:
            session = reading.session(orders.authorize(self._paypal, session_id, checkout_id), self._keys.mode)
        except Missing:
            return self.session(session_id)
        return replace(session, state="open") if session.state == "approved" else session

    def payment(self, reference: str) -> RemotePayment:
        if self._is_from_before_going_live(reference):
            return RemotePayment(reference, "voided", currency="", amount=0, is_test=True)
        order = self._order(reference)
        return replace(reading.payment(order, self._keys.mode), disputes=disputes.of_order(self._paypal, order))

    def capture(self, reference: str, amount: int, currency: str, operation_id: str) -> RemotePayment:
        money.capture(self._paypal, order := self._order(reference), amount, currency, operation_id)
        return reading.payment(order, self._keys.mode)

    def void(self, reference: str, operation_id: str) -> RemotePayment:
        money.void(self._paypal, order := self._order(reference), operation_id)
        return reading.payment(order, self._keys.mode)

    def refund(self, reference: str, amount: int, currency: str, operation_id: str) -> RemoteRefund:
        return money.refund(self._paypal, self._order(reference), amount, currency, operation_id)

    def news(self) -> News:
        return News(self._paypal, self._keys, self._shop)

    def _order(self, reference: str) -> Order:
        if self._is_from_before_going_live(reference):
            raise ProviderRefused("It was paid in PayPal's sandbox, so no money stands behind it.")
        return orders.read(self._paypal, reference.removeprefix(reading.TEST_REFERENCE))

    def _is_from_before_going_live(self, reference: str) -> bool:
        return self._keys.mode == "live" and reference.startswith(reading.TEST_REFERENCE)
