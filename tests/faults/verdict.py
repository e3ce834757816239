"""Compares a shop that has settled with its providers' own records, and with what was put on its gift cards."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import timedelta

from tests.faults.providers import Record, dashboards, their_payments
from tests.faults.world import CURRENCIES

LATE = timedelta(hours=1)  # for a deadline that fell since the jobs last ran


@dataclass
class Verdict:
    problems: list = field(default_factory=list)
    figures: Counter = field(default_factory=Counter)


def every(listing):
    cursor = None
    while True:
        page = listing(limit=250, cursor=cursor)
        yield from page.items
        if not (cursor := page.next_cursor):
            return


def settle(shop, sandbox, clock):
    """Faults stop, and only the shop's own jobs put things right. Stripe keeps a failed key's reply for a day."""
    sandbox.faults.clear()
    for minutes in (10, 10, 60, 180, 60 * 25, 10, 60 * 7, 10, 10):
        clock.advance(minutes=minutes)
        sandbox.tick()
        shop.jobs.run_due()
        sandbox.deliver_webhooks()


def judge(shop, sandbox, accepted, given=()):
    """`accepted` gives what each checkout's shopper was asked to pay, and `given` what staff put on each gift card."""
    verdict = Verdict([f"audit: {fault.record}: {fault.message}" for fault in shop.audit.run().faults])
    problems, figures = verdict.problems, verdict.figures
    problems += [f"{each.sku} is still held" for each in every(shop.skus.list) if each.stock.held]
    flags = defaultdict(set)
    for alert in every(shop.alerts.list):
        flags[alert.order_id or alert.subject].add(alert.kind)
        figures[f"open alerts: {alert.kind}"] += 1
    orders = [shop.orders.get(listed.id) for listed in every(shop.orders.list)]
    for order in orders:
        figures.update(["orders", f"orders {order.state}", *met_with(order)])
        ends = loose_ends(order, flags[order.id], shop.ctx.clock())
        problems += [f"order {order.id}: {problem}" for problem in ends]
    for name, theirs in their_payments(sandbox).items():
        problems += compare_payments(name, theirs, orders, accepted, flags, figures)
        for currency in CURRENCIES:
            figures[f"{name}'s balance, {currency}"] = balance = dashboards(sandbox)[name].balance(currency)
            if balance != figures[f"our balance at {name}, {currency}"] + figures[f"flagged at {name}, {currency}"]:
                problems.append(f"the balances differ at {name} in {currency}")
    problems += compare_cards(list(every(shop.gift_cards.list)), orders, given, figures)
    return verdict


def compare_payments(name, theirs, orders, accepted, flags, figures):
    checkouts = Counter()
    for order, payment in ((o, p) for o in orders for p in o.payments if p.method == name and p.reference):
        if (made := theirs.pop(payment.reference, None)) is None:
            yield f"order {order.id}: its payment is another order's, or unknown to {name}"
            continue
        ours, on_cards = our_record(order, payment), sum(share.amount for share in order.gift_cards)
        checkouts[made.checkout_id] += 1
        figures.update(
            ["payments with one order", f"payments at {name}" + f" by {made.paid_with}" * bool(made.paid_with)]
        )
        figures[f"our balance at {name}, {order.currency}"] += ours.net
        if ours != made.record:
            yield f"order {order.id}: we have {ours}, and {name} {made.record}"
        owed = payment.amount if payment.by_link else order.totals.total - on_cards
        if not accepted.get(made.checkout_id, made.amount) == made.amount == owed:
            yield f"order {order.id}: the amount accepted is not the amount authorized"
    yield from (f"checkout {key}: paid {times} times" for key, times in checkouts.items() if times > 1)
    for reference, made in theirs.items():
        if "payment_without_order" in flags[made.checkout_id]:
            figures["payments flagged, with no order"] += 1
            figures[f"flagged at {name}, {made.currency}"] += made.record.net  # some methods cannot be held
        elif made.record.state in ("voided", "failed"):
            figures["payments declined or voided, with no order"] += 1
        else:
            yield f"payment {reference} is {made.record.state}, with no order and no alert"


def compare_cards(cards, orders, given, figures):
    """Each balance, from what staff gave and from what its orders say. No ledger is read."""
    expected, sold = Counter(dict(given)), defaultdict(list)
    for card in cards:
        sold[card.order_id].append(card)
        figures.update([f"gift cards: {card.source}", f"gift cards {card.state}"])
    for order in orders:
        values = [
            line.unit_price for line in order.lines if line.gift_card for _ in range(line.units.get("shipped", 0))
        ]
        if len(values) != len(sold[order.id]):
            yield f"order {order.id}: it has delivered {len(values)} gift cards, but {len(sold[order.id])} exist"
        for card, value in zip(sorted(sold[order.id], key=lambda card: card.id), values, strict=False):
            expected[card.id] += value
        for payment in order.payments:
            expected[payment.card_id] -= payment.amount
        for refund in order.refunds:
            for payout in refund.paid_to:
                expected[payout.card_id] += payout.amount
            for units in (units for line in refund.lines for units in line.units):
                expected[units.card_id] -= units.voided
    for card in cards:
        figures[f"on gift cards, {card.currency}"] += card.balance
        if (card.balance, card.held) != (expected[card.id], 0):
            yield f"card {card.id}: it has {card.balance} and holds {card.held}, but should have {expected[card.id]}"


def met_with(order):
    """What a run must meet with to prove anything."""
    yield from {f"refunds: {refund.kind}" for refund in order.refunds}
    yield from {f"units credited: {u.where}" for r in order.refunds for line in r.lines for u in line.units}
    yield from {f"disputes: {dispute.stage}, {dispute.state}" for dispute in order.disputes}
    yield from {f"refunds to {payout.method}" for refund in order.refunds for payout in refund.paid_to}
    on_cards = sum(share.amount for share in order.gift_cards)
    payouts = Counter(each.refund_id for each in order.operations if (each.kind, each.state) == ("refund", "succeeded"))
    for name, applies in (
        ("orders held for review", order.review_reasons),
        ("orders edited", order.edits),
        ("orders with a swap", any(line.swapped_for for edit in order.edits for line in edit.added)),
        ("orders with a new shipping method", any(edit.shipping for edit in order.edits)),
        ("orders exchanged for other goods", any(edit.return_id for edit in order.edits)),
        ("orders with a lapsed addition", any("not paid for in time" in refund.reason for refund in order.refunds)),
        ("orders canceled by their shopper", any("by the shopper" in refund.reason for refund in order.refunds)),
        ("orders paid by link", any(payment.by_link for payment in order.payments)),
        ("orders with a custom line", any(line.sku.startswith("custom~") for line in order.lines)),
        ("orders paid in part by gift card", 0 < on_cards < order.totals.total),
        ("orders whose gift card fell short", sum(p.amount for p in order.payments if p.card_id) < on_cards),
        ("orders paid wholly by gift card", 0 < on_cards == order.totals.total),
        ("orders with a sold card voided", any(u.card_id for r in order.refunds for c in r.lines for u in c.units)),
        ("orders with several payments", len(order.payments) > 1),
        ("orders with a refund paid in parts", max(payouts.values(), default=0) > 1),
    ):
        if applies:
            yield name


def our_record(order, payment):
    moved = Counter()
    for each in order.operations:
        # A refund that staff paid themselves, or that went to store credit, never reached the provider.
        is_theirs = each.kind != "refund" or each.reference not in (None, each.id)
        if each.payment_id == payment.id and each.state in ("pending", "succeeded") and is_theirs:
            moved[each.kind] += each.amount
    disputes = [each for each in order.disputes if each.payment_id == payment.id]
    disputed = sum(d.amount for d in disputes if d.state == "lost" or (d.state == "open" and d.blocks_refunds))
    return Record(payment.state, moved["capture"], moved["refund"], disputed)


def loose_ends(order, flags, now):
    if any(operation.state in ("unknown", "pending") for operation in order.operations):
        yield "an operation is unfinished"
    if any(shipment.state == "dispatching" for shipment in order.shipments):
        yield "a parcel is stuck"
    if order.state == "canceled" and order.money.total and not (order.shipments or order.disputes):
        yield f"it is canceled, but still costs {order.money.total}"
    if flags or order.disputes:
        return
    deadline = max((edit.pay_by for edit in order.edits if edit.pay_by), default=None)
    is_awaited = any(payment.state == "pending" for payment in order.payments) or (deadline and deadline > now - LATE)
    if order.money.to_pay and not is_awaited:
        yield f"it lacks {order.money.to_pay} with no deadline, and no alert says so"
    if order.money.owed_back:
        yield "the shopper is owed money, and no alert says so"
    if any(refund.state != "succeeded" for refund in order.refunds):
        yield "a refund is unpaid, and no alert says so"
    standing = any(payment.state == "authorized" for payment in order.payments)
    unsent = all(line.units.get("canceled") == line.quantity for line in order.lines)
    if unsent and not order.shipments and (standing or order.money.captured != order.money.refunded):
        yield "it is canceled, but the shopper is out of pocket and no alert says so"
