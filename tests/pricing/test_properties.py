"""Generated carts, priced by the shop and by an exact model that shares no code with it."""

from datetime import UTC, datetime
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import convert
from msgspec.structs import astuple

from tests.pricing.model import SHIPPING, cheapest_bills
from tillwright.pricing import STAGES, Basket, Item, Offer, Place, Rate, Rules, Sellable, ShippingTariff, price
from tillwright.values.money import split

SKUS, CLASSES = "ABCDE", ("standard", "reduced")
PERCENTS = ("0", "5", "7", "8.875", "9.975", "19", "20", "25", "33.333333", "50", "100")


def draw_case(random):
    """Hypothesis drives `random`. Amounts are often tiny or round, where ties and half units are."""
    pick, chance = random.choice, lambda: random.randint(0, 3) == 3

    def amount():
        return pick([random.randint(1, 20_000), random.randint(1, 20_000), random.randint(0, 9), 1000, 10**12])

    def some_skus():
        return random.sample(SKUS, random.randint(1, 3)) if chance() else []

    def line(sku):
        extras = {"sale": amount() if chance() else None, "tier": amount() if chance() else None}
        return {"sku": sku, "price": amount(), "quantity": random.randint(1, 5), "tax_class": pick(CLASSES), **extras}

    def offer(number):
        kind, scope = pick(["percent", "fixed", "buy"]), pick(["line", "cart", "shipping"])
        return {
            "id": f"promo_{number}",
            "applies_to": "line" if kind == "buy" else scope,
            "percent": None if kind == "fixed" else pick(PERCENTS[1:]),
            "amount": random.randint(1, 3_000),
            "buy": random.randint(1, 3) if kind == "buy" else None,
            "get": random.randint(1, 2) if kind == "buy" else None,
            "skus": some_skus(),
            "get_skus": some_skus() if kind == "buy" else [],
            "minimum": random.randint(1, 60_000) if chance() else 0,
            "exclude_sale_items": chance(),
            "combines": not chance(),
            "priority": random.randint(0, 2),
        }

    def rate_table():
        """Classes may share a rate, as a tax provider's can."""
        rates = [
            {"id": f"tax_{n}", "percent": pick(PERCENTS), "compound": chance(), "on_shipping": not chance()}
            for n in range(4)
        ]
        return {tax_class: random.sample(rates, pick([1, 2, 3, 0])) for tax_class in CLASSES}

    method = {
        "price": random.randint(0, 1_500),
        "free_over": random.randint(0, 60_000) if chance() else None,
        "tax_class": pick(CLASSES) if chance() else None,
    }
    return {
        "lines": [line(sku) for sku in random.sample(SKUS, random.randint(1, 5))],
        "offers": [offer(number) for number in range(random.randint(0, 5))],
        "shipping": None if chance() else method,
        "home": rate_table(),
        "abroad": rate_table(),
        "included": pick([False, True]),
        "rounding": pick(["rate", "line"]),
        "constant_net": chance(),
        "exempt": chance() and chance(),
    }


# One seed gives a batch of cases, which is many times quicker than having Hypothesis draw each field.
cases = st.randoms(use_true_random=True).map(lambda random: [draw_case(random) for _ in range(15)])


def gbp(amount):
    return {} if amount is None else {"GBP": amount}


def item_of(line):
    variant = {"sku": line["sku"], "prices": gbp(line["price"]), "tax_class": line["tax_class"]}
    variant |= {"sale": {"prices": gbp(line["sale"])}, "tiers": [{"min_quantity": 3, "prices": gbp(line["tier"])}]}
    return Item(convert(variant, Sellable), line["quantity"], line["sku"])


def offer_of(offer):
    fields = {name: value for name, value in offer.items() if name not in ("id", "amount")}
    amounts = {"minimum": gbp(offer["minimum"]), "amounts": gbp(None if offer["percent"] else offer["amount"])}
    return convert(fields | amounts | {"name": offer["id"]}, Offer)


def quote_for(case, stages=STAGES):
    class Provider:
        def rates(self, destination, tax_class):
            return [Rate(name="Tax", **r) for r in case["home" if destination.country == "GB" else "abroad"][tax_class]]

    method = case["shipping"]
    tariff = method and ShippingTariff(
        code="post",
        name="Post",
        prices=gbp(method["price"]),
        free_over=gbp(method["free_over"]),
        tax_class=method["tax_class"],
    )
    items, at = tuple(map(item_of, case["lines"])), datetime(2030, 1, 1, tzinfo=UTC)
    rules = Rules(
        tax=Provider(),
        home=Place("GB"),
        offers={offer["id"]: offer_of(offer) for offer in case["offers"]},
        shipping=tariff,
        prices_include_tax=case["included"],
        tax_rounding=case["rounding"],
        constant_net=case["constant_net"],
    )
    basket = Basket(currency="GBP", items=items, destination=Place("FR"), at=at, tax_exempt=case["exempt"])
    return price(basket, rules, stages)


@settings(max_examples=100)
@given(cases)
def test_every_total_and_every_line_agrees_with_the_model(batch):
    for case in batch:
        quote = quote_for(case)
        bills = cheapest_bills(case)
        if any(bill.has_more_tax_than_price() for bill in bills):  # the shop moves that penny; see the next test
            assert quote.totals.total == bills[0].total
            continue
        lines = {line.sku: (line.subtotal - line.discount, line.tax) for line in quote.lines}
        assert (astuple(quote.totals), lines, quote.shipping.tax if quote.shipping else 0) in [
            (bill.totals, {sku: (left, bill.tax[sku]) for sku, left in bill.left.items()}, bill.tax[SHIPPING])
            for bill in bills
        ], case


@settings(max_examples=60)
@given(cases)
def test_parts_sum_to_the_whole_and_nothing_is_negative(batch):
    for case in batch:
        quote = quote_for(case)
        totals, parts = quote.totals, [*quote.lines, *filter(None, [quote.shipping])]
        assert totals.subtotal - totals.discount + totals.shipping + totals.tax_added == totals.total
        assert totals.subtotal + sum(a.amount for a in quote.adjustments if not a.included) == totals.total
        assert sum(part.total for part in parts) == totals.total
        assert sum(part.tax for part in parts) == totals.tax_added + totals.tax_included
        assert min(*astuple(totals), *(min(part.total, part.tax, part.discount) for part in parts)) >= 0
        assert all(part.tax <= part.total for part in parts)
        for adjustment in quote.adjustments:
            assert sum(adjustment.shares.values()) + adjustment.shipping_share == adjustment.amount
            assert (adjustment.taxable or 0) >= 0
        for line in quote.lines:
            assert (
                line.subtotal + sum(a.shares.get(line.sku, 0) for a in quote.adjustments if not a.included)
                == line.total
            )
        applied = {adjustment.rule for adjustment in quote.adjustments}
        assert all((offer["id"] in applied) != (offer["id"] in quote.declined) for offer in case["offers"])


@settings(max_examples=40)
@given(cases, st.randoms(use_true_random=True))
def test_the_order_of_lines_moves_nothing(batch, random):
    for case in batch:
        first = quote_for(case)
        second = quote_for(case | {"lines": random.sample(case["lines"], len(case["lines"]))})
        assert first.totals == second.totals
        assert {line.sku: line for line in first.lines} == {line.sku: line for line in second.lines}


@settings(max_examples=40)
@given(cases)
def test_promotions_never_raise_the_total(batch):
    for case in batch:
        assert quote_for(case).totals.total <= quote_for(case | {"offers": []}).totals.total


@settings(max_examples=60)
@given(cases)
def test_skipping_promotions_that_cannot_win_changes_nothing(batch):
    """With a stage of one's own, even an idle one, every promotion is tried."""
    for case in batch:
        assert quote_for(case).adjustments == quote_for(case, (*STAGES, lambda quote, *_: quote)).adjustments


@given(st.integers(0, 10**15), st.dictionaries(st.sampled_from(SKUS), st.integers(1, 10**12), min_size=1))
def test_each_share_is_within_one_unit_of_exact(amount, weights):
    shares = split(amount, weights)
    assert sum(shares.values()) == amount
    assert all(abs(shares[sku] - Fraction(amount * w, sum(weights.values()))) < 1 for sku, w in weights.items())
