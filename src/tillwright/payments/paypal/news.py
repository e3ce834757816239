"""PayPal's events, whether they are sent or looked up, as prompts to read an order."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from types import MappingProxyType

import msgspec

from tillwright.errors import InvalidInput
from tillwright.payments.paypal import disputes, money, reading
from tillwright.payments.paypal.connection import Connection, Forbidden, Missing, PayPalRefused, at
from tillwright.payments.paypal.keys import Keys
from tillwright.payments.paypal.resources import Disputed, Event, EventPage, Subject, Verdict
from tillwright.payments.paypal.terms import EVENTS_KEPT
from tillwright.payments.provider import PaymentState, Prompt

APPROVED, AUTHORIZED = "CHECKOUT.ORDER.APPROVED", "PAYMENT.AUTHORIZATION.CREATED"
# Event type: the state it announces, if it is one the shop may already know.
EVENTS: MappingProxyType[str, PaymentState | None] = MappingProxyType(
    {
        APPROVED: None,
        AUTHORIZED: "authorized",
        "PAYMENT.AUTHORIZATION.VOIDED": "voided",
        "PAYMENT.CAPTURE.COMPLETED": "captured",
        "PAYMENT.CAPTURE.DECLINED": None,
        "PAYMENT.CAPTURE.DENIED": None,
        "PAYMENT.CAPTURE.REFUNDED": None,
        "PAYMENT.CAPTURE.REVERSED": None,
        "CUSTOMER.DISPUTE.CREATED": None,
        "CUSTOMER.DISPUTE.UPDATED": None,
        "CUSTOMER.DISPUTE.RESOLVED": None,
    }
)
_SIGNED_WITH = ("auth_algo", "cert_url", "transmission_id", "transmission_sig", "transmission_time")
_PAGE_SIZE = 100


class News:
    """For one webhook, or one run of the reconciler."""

    def __init__(self, paypal: Connection, keys: Keys, shop: str) -> None:
        self._paypal, self._keys, self._shop = paypal, keys, shop
        self._orders: dict[str, str | None] = {}  # by capture

    def from_webhook(self, body: bytes, headers: Mapping[str, str]) -> Prompt | None:
        """PayPal checks the signature, so the shop never fetches a certificate from an address that it was sent."""
        signed = {name: headers.get(f"paypal-{name.replace('_', '-')}") for name in _SIGNED_WITH}
        if not all(signed.values()):
            raise InvalidInput("The PayPal signature is missing.", code="invalid_signature")
        try:
            event = msgspec.json.decode(body, type=Event)  # one JSON value, so it cannot add to the request below
        except (ValueError, RecursionError):
            raise InvalidInput("That is not a PayPal event.", code="invalid_event") from None
        asked = {**signed, "webhook_id": self._keys.webhook_id, "webhook_event": msgspec.Raw(body)}
        try:
            verdict = self._paypal.post("/v1/notifications/verify-webhook-signature", asked, Verdict)
        except PayPalRefused:
            verdict = Verdict("FAILURE")
        if verdict.verification_status != "SUCCESS":
            raise InvalidInput("The PayPal signature is wrong, or is another webhook's.", code="invalid_signature")
        return self._prompt(event)

    def since(self, start: datetime, end: datetime) -> Iterator[Prompt]:
        start = max(start, end - EVENTS_KEPT)
        period = {"start_time": _moment(start), "end_time": _moment(end), "page_size": _PAGE_SIZE}
        for page in self._paypal.pages("/v1/notifications/webhooks-events", period, EventPage):
            yield from filter(None, map(self._prompt, page.events))
        for dispute in disputes.find(self._paypal, Subject, update_time_after=_moment(start, ".000")):
            if prompt := self._about_payment(self._order_of(_capture_in(dispute.disputed_transactions)), None):
                yield prompt

    def _prompt(self, event: Event) -> Prompt | None:
        if (kind := event.event_type) not in EVENTS:
            return None
        try:
            subject = msgspec.convert(event.resource, Subject)
        except msgspec.ValidationError:  # about a payment that another program made, through another of PayPal's APIs
            return None
        if kind == APPROVED:
            label = subject.purchase_units[0].custom_id if subject.purchase_units else ""
            return Prompt(checkout, subject.id) if (checkout := self._checkout_in(label)) else None
        capture_id = subject.parent("captures") or _capture_in(subject.disputed_transactions)
        order_id = subject.order_id or self._order_of(capture_id)
        if kind == AUTHORIZED and order_id and (checkout := self._checkout_in(subject.custom_id)):
            return Prompt(checkout, order_id, reading.reference(order_id, self._keys.mode), EVENTS[kind])
        return self._about_payment(order_id, EVENTS[kind])

    def _about_payment(self, order_id: str | None, news: PaymentState | None) -> Prompt | None:
        return Prompt(payment=reading.reference(order_id, self._keys.mode), news=news) if order_id else None

    def _checkout_in(self, label: str) -> str | None:
        """None for orders that something else on the same PayPal app made."""
        shop, _, checkout_id = label.partition(".")
        return checkout_id if shop == self._shop else None

    def _order_of(self, capture_id: str | None) -> str | None:
        """Refunds and disputes name only their capture."""
        if capture_id and capture_id not in self._orders:
            try:
                self._orders[capture_id] = self._paypal.get(at(money.CAPTURES, capture_id), Subject).order_id
            except (Missing, Forbidden):  # some other sale of the same PayPal account
                self._orders[capture_id] = None
        return self._orders.get(capture_id or "")


def _capture_in(transactions: list[Disputed]) -> str | None:
    return transactions[0].seller_transaction_id if transactions else None


def _moment(moment: datetime, fraction: str = "") -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}{fraction}Z"
