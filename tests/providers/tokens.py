"""A toy provider, written from docs/providers.md alone. `Arcade` is its service, and `Tokens` the adapter."""

import hashlib
import hmac
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tillwright.errors import InvalidInput, ProviderUnavailable
from tillwright.payments import Capabilities, Prompt, Provider, ProviderRefused, RemotePayment, RemoteRefund, Session

SECRET = b"between the arcade and the shop"


def signature(body):
    return hmac.new(SECRET, body, hashlib.sha256).hexdigest()


@dataclass
class Tab:
    """One page, and the payment made on it."""

    checkout_id: str
    currency: str
    total: int
    expires_at: datetime
    closed: bool = False
    state: str | None = None
    captures: dict = field(default_factory=dict)
    refunds: dict = field(default_factory=dict)

    @property
    def captured(self):
        return sum(self.captures.values())

    @property
    def refunded(self):
        return sum(refund.amount for refund in self.refunds.values() if refund.state != "failed")


class Arcade:
    def __init__(self, now=lambda: datetime.now(UTC)):
        self.now, self.tabs, self.changes = now, {}, []

    def pay(self, checkout_id, state="authorized"):
        tab = self.tabs[checkout_id]
        assert not tab.closed and self.now() < tab.expires_at, "the page no longer takes payment"
        tab.state = state
        if state == "captured":
            tab.captures["at once"] = tab.total
        return self.announce("paid", checkout_id)

    def refund_at_the_counter(self, checkout_id, amount):
        refunds = self.tabs[checkout_id].refunds
        reference = f"counter-{checkout_id}-{len(refunds)}"
        refunds[reference] = RemoteRefund(reference, None, amount, "succeeded")
        return self.announce("changed", checkout_id)

    def announce(self, kind, checkout_id):
        """Logs a change, and returns the webhook request for it."""
        event = {"kind": kind, "tab": checkout_id}
        self.changes.append((self.now(), event))
        body = json.dumps(event).encode()
        return {"content": body, "headers": {"Arcade-Signature": signature(body)}}


def prompt_for(event):
    if event["kind"] == "paid":
        return Prompt(checkout_id=event["tab"], session_id=f"page-{event['tab']}")
    return Prompt(payment=f"tab-{event['tab']}") if event["kind"] == "changed" else None


class Tokens(Provider):
    name, label, choice = "tokens", "Arcade tokens", "Pay with tokens"
    signature_header = "arcade-signature"

    def __init__(self, arcade, **capabilities):
        usual = {"closes_page": True, "authorizes": True, "captures_in_part": True}
        self.arcade, self.capabilities = arcade, Capabilities(**usual | capabilities)
        self.down, self.refusing, self.losing_replies = False, False, False

    def reach(self):
        if self.down:
            raise ProviderUnavailable("The arcade is shut.")

    def find(self, identifier):
        self.reach()
        return self.arcade.tabs[identifier.partition("-")[2]]

    def find_to_change(self, reference):
        tab = self.find(reference)
        if self.refusing:
            raise ProviderRefused("The arcade said no.")
        return tab

    def reply(self, answer):
        if self.losing_replies:
            self.down = True
        self.reach()
        return answer

    def create_session(self, checkout_id, request, quote, email, deliver_to):
        self.reach()
        self.arcade.tabs.setdefault(
            checkout_id, Tab(checkout_id, quote.currency, quote.totals.total, request.expires_at)
        )
        return self.session(f"page-{checkout_id}")

    def session(self, session_id):
        tab = self.find(session_id)
        if tab.state:
            return Session(session_id, "complete", None, tab.currency, tab.total, self.payment(session_id))
        state = "expired" if tab.closed or self.arcade.now() >= tab.expires_at else "open"
        return Session(session_id, state, f"https://arcade.example/{session_id}", tab.currency, tab.total)

    def close_session(self, session_id):
        assert self.capabilities.closes_page
        tab = self.find(session_id)
        tab.closed = tab.state is None
        return self.session(session_id)

    def payment(self, reference, *, with_refunds=False):
        tab = self.find(reference)
        refunds = tuple(tab.refunds.values())
        return RemotePayment(f"tab-{tab.checkout_id}", tab.state, tab.currency, tab.total, tab.captured, None, refunds)

    def capture(self, reference, amount, currency, operation_id):
        tab = self.find_to_change(reference)
        if operation_id not in tab.captures:
            assert tab.state == "authorized" and tab.captured + amount <= tab.total
            assert amount == tab.total or self.capabilities.captures_in_part
            tab.captures[operation_id] = amount
            if tab.captured == tab.total or not self.capabilities.captures_again:
                tab.state = "captured"
        return self.reply(self.payment(reference))

    def void(self, reference, operation_id):
        tab = self.find_to_change(reference)
        tab.state = "captured" if tab.captured else "voided"
        return self.reply(self.payment(reference))

    def refund(self, reference, amount, currency, operation_id):
        tab = self.find_to_change(reference)
        if operation_id not in tab.refunds:
            assert tab.refunded + amount <= tab.captured
            tab.refunds[operation_id] = RemoteRefund(f"back-{operation_id}", operation_id, amount, "succeeded")
        return self.reply(tab.refunds[operation_id])

    def read_webhook(self, body, headers):
        if not hmac.compare_digest(headers.get(self.signature_header, "").encode(), signature(body).encode()):
            raise InvalidInput("The signature is wrong.")
        return prompt_for(json.loads(body))

    def prompts_since(self, since, *, with_authorizations):
        self.reach()
        return [prompt_for(event) for at, event in self.arcade.changes if at >= since]


class Slate(Provider):
    """Has no page: the shopper settles up with staff."""

    name, label, choice = "slate", "The slate", "Put it on the slate"
    capabilities = Capabilities(payment_page=False)

    def __init__(self):
        self.given_back = {}

    def refund(self, reference, amount, currency, operation_id):
        self.given_back[operation_id] = (reference, amount, currency)
        return RemoteRefund(f"slate-{operation_id}", operation_id, amount, "succeeded")
