"""A price with its working. Stages make new quotes through the methods here, which keep the totals true."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tillwright.values.money import split_within


class Totals(Struct, frozen=True):
    subtotal: int = 0
    discount: int = 0
    shipping: int = 0
    tax_added: int = 0
    tax_included: int = 0
    total: int = 0


class QuoteLine(Struct, frozen=True):
    sku: str
    title: str
    options: dict[str, str]
    image: str | None
    quantity: int
    unit_price: int
    price_rule: str  # which price won: regular, sale, tier or group
    on_sale: bool
    tax_class: str
    requires_shipping: bool
    subtotal: int
    discount: int
    tax: int
    total: int  # what the line costs, after discounts and with tax
    gift_card: bool = False

    @property
    def left(self) -> int:
        """After its share of every discount so far."""
        return self.subtotal - self.discount


class ShippingCharge(Struct, frozen=True):
    code: str
    name: str
    price: int
    discount: int
    tax: int
    total: int


class Adjustment(Struct, frozen=True, kw_only=True):
    """Discounts are negative. The subtotal plus every amount that is not `included` is the total."""

    stage: str
    rule: str
    label: str
    scope: Literal["line", "cart", "shipping", "tax"]
    amount: int
    shares: dict[str, int] = {}  # by SKU
    shipping_share: int = 0
    code: str | None = None
    percent: str | None = None
    taxable: int | None = None  # for tax, the net amount it was charged on
    included: bool = False


class Quote(Struct, frozen=True):
    currency: str
    prices_include_tax: bool = False
    lines: tuple[QuoteLine, ...] = ()
    shipping: ShippingCharge | None = None
    adjustments: tuple[Adjustment, ...] = ()
    totals: Totals = Totals()
    declined: dict[str, str] = {}  # promotion id: why it did not apply

    def with_lines(self, lines: tuple[QuoteLine, ...]) -> "Quote":
        """For the first stage, before anything is adjusted."""
        subtotal = sum(line.subtotal for line in lines)
        return replace(self, lines=lines, totals=Totals(subtotal, total=subtotal))

    def in_gift_cards(self) -> int:
        """The part of the subtotal that buys gift cards. That is money, and counts toward no minimum."""
        return sum([line.subtotal for line in self.lines if line.gift_card])

    def take_off(
        self,
        amount: int,
        *,
        stage: str,
        rule: str,
        label: str,
        scope: Literal["line", "cart"] = "cart",
        weights: Mapping[str, int] | None = None,
        code: str | None = None,
    ) -> "Quote":
        """Discounts goods by at most what is left. `weights` by SKU default to what each line still costs."""
        costs = {line.sku: 0 if line.gift_card else self.cost_of(line) for line in self.lines}
        quote, taken = self.shared_out(split_within(amount, costs if weights is None else weights, costs))
        if not taken:
            return self
        amount, shares = sum(taken.values()), {sku: -share for sku, share in taken.items()}
        return quote.adjusted(
            Adjustment(stage=stage, rule=rule, label=label, scope=scope, amount=-amount, shares=shares, code=code)
        )

    def cost_of(self, line: QuoteLine) -> int:
        """What a further discount could take. See `unit_costs` for when that is not what is left."""
        return line.left

    def shared_out(self, taken: Mapping[str, int]) -> tuple["Quote", Mapping[str, int]]:
        """Each line's share of a discount that takes these amounts off their costs."""
        return self, taken

    def with_shipping(self, code: str, name: str, price: int) -> "Quote":
        charge = Adjustment(
            stage="shipping", rule=code, label=name, scope="shipping", amount=price, shipping_share=price
        )
        return replace(
            self,
            shipping=ShippingCharge(code, name, price, 0, 0, price),
            adjustments=(*self.adjustments, charge),
            totals=replace(self.totals, shipping=price, total=self.totals.total + price),
        )

    def adjusted(self, adjustment: Adjustment) -> "Quote":
        """Applies a discount or a tax to the lines and shipping it has shares of."""
        is_tax, paid = adjustment.scope == "tax", not adjustment.included
        shares, on_shipping = adjustment.shares, adjustment.shipping_share
        lines = tuple([_adjust(q, shares[q.sku], is_tax, paid) if q.sku in shares else q for q in self.lines])
        was = self.totals
        totals = Totals(
            was.subtotal,
            was.discount - (0 if is_tax else adjustment.amount - on_shipping),
            was.shipping + (0 if is_tax else on_shipping),
            was.tax_added + (adjustment.amount if is_tax and paid else 0),
            was.tax_included + (0 if paid else adjustment.amount),
            was.total + (adjustment.amount if paid else 0),
        )
        shipping = self.shipping and _adjust(self.shipping, on_shipping, is_tax, paid)
        adjustments = (*self.adjustments, adjustment)
        return replace(self, lines=lines, shipping=shipping, adjustments=adjustments, totals=totals)

    def decline(self, rule: str, reason: str) -> "Quote":
        return replace(self, declined=self.declined | {rule: reason})

    def adds_up(self) -> bool:
        parts: list[QuoteLine | ShippingCharge] = [*self.lines, *([self.shipping] if self.shipping else [])]
        totals = self.totals
        return (
            totals.subtotal - totals.discount + totals.shipping + totals.tax_added == totals.total
            and sum(part.total for part in parts) == totals.total
            and all(part.total >= 0 and part.discount >= 0 for part in parts)
            and all(sum(a.shares.values()) + a.shipping_share == a.amount for a in self.adjustments)
        )


_Part = TypeVar("_Part", QuoteLine, ShippingCharge)


def _adjust(part: _Part, share: int, is_tax: bool, paid: bool) -> _Part:
    if not share:
        return part
    if is_tax:
        return replace(part, tax=part.tax + share, total=part.total + share * paid)
    return replace(part, discount=part.discount - share, total=part.total + share)
