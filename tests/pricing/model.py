"""The pricing rules of docs/pricing.md in exact fractions, one unit at a time. It imports nothing from the shop.

A case is plain data: see `cases` in test_properties.py.
"""

from collections import defaultdict
from fractions import Fraction
from math import floor

SHIPPING = "~shipping"  # sorts after every SKU


def rounded(exact):
    return floor(exact + Fraction(1, 2))


def of_percent(text):
    return Fraction(text) / 100


def apportion(amount, weights):
    """Everyone gets their whole units, and the spare ones go one by one to whoever is owed most."""
    if amount == 0:
        return {}
    owed = {key: Fraction(amount) * weight / sum(weights.values()) for key, weight in weights.items()}
    given = {key: floor(exact) for key, exact in owed.items()}
    while sum(given.values()) < amount:
        given[min(owed, key=lambda key: (given[key] - owed[key], key))] += 1
    return given


def taxes_on_one(rates):
    """Each rate's tax on a net price of 1."""
    due = {rate["id"]: of_percent(rate["percent"]) for rate in rates if not rate["compound"]}
    for rate in rates:
        if rate["compound"]:
            due[rate["id"]] = (1 + sum(due.values())) * of_percent(rate["percent"])
    return due


class Bill:
    """One case priced with one set of promotions."""

    def __init__(self, case, offers):
        self.case, self.lines = case, {line["sku"]: line for line in case["lines"]}
        self.full = {sku: self.unit_price(line) * line["quantity"] for sku, line in self.lines.items()}
        self.left = dict(self.full)  # each line's share, for tax and refunds
        self.cost = dict(self.full)  # what later promotions see
        self.proportions = {sku: [Fraction(1)] * line["quantity"] for sku, line in self.lines.items()}
        offers = sorted(offers, key=lambda offer: (-offer["priority"], offer["id"]))
        for scope in ("line", "cart"):
            goods = sum(self.left.values())
            for offer in offers:
                if offer["applies_to"] == scope and self.qualifies(offer, goods):
                    self.discount(offer)
        self.shipping = self.carriage()
        for offer in offers:
            if offer["applies_to"] == "shipping" and self.qualifies(offer, sum(self.left.values())):
                self.shipping -= self.size(offer, self.shipping)
        self.tax = self.taxes()
        tax, subtotal, goods = sum(self.tax.values()), sum(self.full.values()), sum(self.left.values())
        added = 0 if case["included"] else tax
        self.total = goods + self.shipping + added
        self.totals = (subtotal, subtotal - goods, self.shipping, added, tax - added, self.total)

    def has_more_tax_than_price(self):
        prices = self.left | {SHIPPING: self.shipping}
        return self.case["included"] and any(tax > prices[key] for key, tax in self.tax.items())

    def rates(self, where, tax_class, shipping=False):
        return [rate for rate in self.case[where][tax_class] if rate["on_shipping"] or not shipping]

    def exchange(self, tax_class, shipping=False):
        """Takes out the tax a price was set with, and puts in the shopper's."""
        case = self.case
        if not case["included"] or not (case["exempt"] or case["constant_net"]):
            return Fraction(1)
        theirs = 1 + sum(taxes_on_one(self.rates("abroad", tax_class, shipping)).values())
        ours = 1 + sum(taxes_on_one(self.rates("home", tax_class, shipping)).values())
        return Fraction(1 if case["exempt"] else theirs) / ours

    def unit_price(self, line):
        prices = [line["price"], line["sale"], line["tier"] if line["quantity"] >= 3 else None]
        return rounded(min(price for price in prices if price is not None) * self.exchange(line["tax_class"]))

    def covered(self, offer, skus):
        on_sale = {sku for sku, line in self.lines.items() if line["sale"] is not None and line["sale"] < line["price"]}
        return set(self.lines) & set(skus or self.lines) - (on_sale if offer["exclude_sale_items"] else set())

    def qualifies(self, offer, goods):
        return self.covered(offer, offer["skus"]) and goods >= offer["minimum"]

    def size(self, offer, base):
        return rounded(base * of_percent(offer["percent"])) if offer["percent"] else min(offer["amount"], base)

    def units(self, sku):
        parts = self.proportions[sku] if any(self.proportions[sku]) else [1] * len(self.proportions[sku])
        return [Fraction(self.cost[sku]) * part / sum(parts) for part in parts]

    def discount(self, offer):
        weights = {sku: self.cost[sku] for sku in self.covered(offer, offer["skus"])}
        freed, after = None, {}
        if offer["buy"]:
            amount, weights, free = self.buy_x_get_y(offer)
            freed, after = defaultdict(Fraction), {sku: self.units(sku) for _, sku, _ in free}
            for value, sku, place in free:
                freed[sku] += value
                after[sku][place] *= 1 - of_percent(offer["percent"])
        elif offer["applies_to"] == "line" and not offer["percent"]:
            after = {sku: [max(0, unit - offer["amount"]) for unit in self.units(sku)] for sku in weights}
            weights = {sku: rounded(self.cost[sku] - sum(after[sku])) for sku in weights}
            amount = sum(weights.values())
        else:
            amount = self.size(offer, sum(weights.values()))
        if amount:
            spread = apportion(amount, weights)
            self.share_out(spread)
            for sku, off in (apportion(amount, freed) if freed else spread).items():
                self.cost[sku] -= off
            self.proportions |= after

    def share_out(self, spread):
        """A line whose share is below its cost keeps that part of a discount. Lines above theirs take the rest."""
        for sku, off in spread.items():
            self.left[sku] -= rounded(off * min(1, Fraction(self.left[sku], self.cost[sku] or 1)))
        above = {sku: left - self.cost[sku] + spread.get(sku, 0) for sku, left in self.left.items()}
        for sku, share in apportion(sum(above.values()), {sku: n for sku, n in above.items() if n > 0}).items():
            self.left[sku] -= share

    def buy_x_get_y(self, offer):
        """Tries the most sets first: frees the cheapest units that leave enough bought, and buys the dearest."""
        earning = self.covered(offer, offer["skus"])
        prizes = self.covered(offer, offer["get_skus"]) if offer["get_skus"] else earning
        units = sorted((value, sku, place) for sku in self.lines for place, value in enumerate(self.units(sku)))
        for sets in range(len(units), 0, -1):
            free, payable = [], [unit for unit in units if unit[1] in earning]
            for unit in units:
                if unit[1] in prizes and len(free) < sets * offer["get"]:
                    if unit[1] not in earning:
                        free.append(unit)
                    elif len(payable) > sets * offer["buy"]:
                        free.append(unit)
                        payable.remove(unit)
            if len(free) == sets * offer["get"] and len(payable) >= sets * offer["buy"]:
                weights = defaultdict(Fraction)
                payable.sort(key=lambda unit: (-unit[0], unit[1]))
                for value, sku, _ in free + payable[: sets * offer["buy"]]:
                    weights[sku] += value
                exact = sum(value for value, _, _ in free) * of_percent(offer["percent"])
                return min(rounded(exact), floor(sum(weights.values()))), weights, free
        return 0, {}, []

    def shipping_classes(self):
        """The part of the shipping charge that falls in each tax class."""
        if named := self.case["shipping"]["tax_class"]:
            return [(named, Fraction(1))]
        counts = {sku: line["quantity"] for sku, line in self.lines.items()}
        basis = next(values for values in (self.left, self.full, counts) if any(values.values()))
        return [(self.lines[sku]["tax_class"], Fraction(value, sum(basis.values()))) for sku, value in basis.items()]

    def carriage(self):
        method = self.case["shipping"]
        if not method or (method["free_over"] is not None and sum(self.left.values()) >= method["free_over"]):
            return 0
        return rounded(sum(method["price"] * part * self.exchange(c, True) for c, part in self.shipping_classes()))

    def taxes(self):
        """Tax by SKU, and on shipping."""
        amounts = [(sku, self.lines[sku]["tax_class"], left) for sku, left in self.left.items()]
        if self.shipping:
            amounts += [(SHIPPING, tax_class, self.shipping * part) for tax_class, part in self.shipping_classes()]
        by_rate = defaultdict(lambda: defaultdict(Fraction))
        for key, tax_class, amount in [] if self.case["exempt"] else amounts:
            due = taxes_on_one(self.rates("abroad", tax_class, key == SHIPPING))
            net = Fraction(amount) / (1 + sum(due.values()) if self.case["included"] else 1)
            for rate, part in due.items():
                by_rate[rate][key] += net * part
        charged = defaultdict(int)
        for exact in by_rate.values():
            each = {key: rounded(value) for key, value in exact.items()}
            shares = each if self.case["rounding"] == "line" else apportion(rounded(sum(exact.values())), exact)
            for key, share in shares.items():
                charged[key] += share
        return charged


def cheapest_bills(case):
    """Every allowed set of promotions that gives the lowest total."""
    offers = case["offers"]
    options = [[], [offer for offer in offers if offer["combines"]], *([offer] for offer in offers)]
    bills = [Bill(case, option) for option in options]
    return [bill for bill in bills if bill.total == min(other.total for other in bills)]
