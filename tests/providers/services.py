"""Each provider's service behind one face, so that one suite can hold them all to the same contract."""

from dataclasses import replace

from tests.providers.tokens import Arcade, Tokens
from tillwright import Shop
from tillwright.payments import registry


class StandIn:
    def __init__(self, market):
        self.sandbox = market.sandbox

    def pay(self, checkout):
        self.sandbox.pay(checkout.payment_url)

    def balance(self):
        return self.dashboard.balance("GBP")

    def refund_outside(self, reference, amount):
        self.dashboard.refund(reference, amount)

    def go_down(self):
        self.sandbox.faults.next("*", "unreachable", times=10**6)

    def lose_replies(self):
        for path in ("*/capture", "*/refund*", "*/void", "*/cancel"):
            self.sandbox.faults.next(f"POST {path}", "lose_reply", times=10**6)

    def recover(self):
        self.sandbox.faults.clear()

    def send_webhooks(self, http):
        self.sandbox.deliver_webhooks()


class Stripe(StandIn):
    name, forged = "stripe", {"Stripe-Signature": "t=1,v1=00"}

    @property
    def dashboard(self):
        return self.sandbox.dashboard

    def holds_money(self):
        return any(each["status"] == "requires_capture" for each in self.dashboard.objects("payment_intent"))


class PayPal(StandIn):
    name = "paypal"

    def __init__(self, market):
        super().__init__(market)
        market.shop.profile.update({"paypal": True})
        self.dashboard, self.forged = self.sandbox.paypal.dashboard, self.sandbox.paypal.sign(b"another body")

    def holds_money(self):
        return any(each["status"] == "CREATED" for each in self.dashboard.objects("authorization"))


class Toy:
    name, forged = "tokens", {"Arcade-Signature": "0" * 64}

    def __init__(self, market):
        self.arcade, self.unsent = Arcade(market.clock), []
        self.adapter, ctx = Tokens(self.arcade), market.shop.ctx
        market.shop = Shop(replace(ctx, providers=registry.assemble(ctx, [self.adapter])))

    def pay(self, checkout):
        self.unsent.append(self.arcade.pay(checkout.id))

    def balance(self):
        return sum(tab.captured - tab.refunded for tab in self.arcade.tabs.values())

    def holds_money(self):
        return any(tab.state == "authorized" for tab in self.arcade.tabs.values())

    def refund_outside(self, reference, amount):
        self.unsent.append(self.arcade.refund_at_the_counter(reference.removeprefix("tab-"), amount))

    def go_down(self):
        self.adapter.down = True

    def lose_replies(self):
        self.adapter.losing_replies = True

    def recover(self):
        self.adapter.down = self.adapter.losing_replies = False

    def send_webhooks(self, http):
        while self.unsent:
            http.post("/webhooks/tokens", **self.unsent.pop(0)).raise_for_status()
