"""Compares a shop that has settled with the sandbox's own records."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tests.faults.world import CURRENCIES
from tillwright.payments.stripe.reading import CHECKOUT
from tillwright.sandbox.stripe.disputes import has_withdrawn_funds

STATES = {
    "requires_capture": "authorized",
    "succeeded": "captured",
    "canceled": "voided",
    "requires_payment_method": "failed",
    "processing": "pending",
}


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


def judge(shop, dashboard, accepted):
    """`accepted` gives the total that each checkout's shopper was shown."""
    verdict = Verdict([f"audit: {fault.record}: {fault.message}" for fault in shop.audit.run().faults])
    problems, figures = verdict.problems, verdict.figures
    problems += [f"{each.sku} is still held" for each in every(shop.skus.list) if each.stock.held]
    flags = defaultdict(set)
    for alert in every(shop.alerts.list):
        flags[alert.order_id or alert.subject].add(alert.kind)
        figures[f"open alerts: {alert.kind}"] += 1
    intents, theirs = their_records(dashboard)
    checkouts = Counter()
    methods = {each["payment_intent"]: each["payment_method_details"]["type"] for each in dashboard.objects("charge")}
    for order in (shop.orders.get(listed.id) for listed in every(shop.orders.list)):
        figures.update(["orders", f"orders {order.state}", *met_with(order)])
        problems += [f"order {order.id}: {problem}" for problem in loose_ends(order, flags[order.id])]
        for payment in (payment for payment in order.payments if payment.method == "stripe"):
            if (intent := intents.pop(payment.reference, None)) is None:
                problems.append(f"order {order.id}: its payment is another order's, or unknown to the sandbox")
                continue
            checkout_id, ours = intent["metadata"][CHECKOUT], our_record(order, payment)
            checkouts[checkout_id] += 1
            figures["payments with one order"] += 1
            figures[f"payments by {methods.get(intent['id'])}"] += intent["id"] in methods
            figures[f"our balance, {order.currency}"] += net(ours)
            if ours != theirs[intent["id"]]:
                problems.append(f"order {order.id}: we have {ours}, and the sandbox {theirs[intent['id']]}")
            if not accepted.get(checkout_id, intent["amount"]) == intent["amount"] == order.totals.total:
                problems.append(f"order {order.id}: the total accepted is not the amount authorized")
    problems += [f"checkout {key}: paid {times} times" for key, times in checkouts.items() if times > 1]
    flagged = Counter()  # a method that cannot be held has been charged, though no order was made
    for intent in intents.values():
        if "payment_without_order" in flags[intent["metadata"][CHECKOUT]]:
            figures["payments flagged, with no order"] += 1
            flagged[intent["currency"].upper()] += net(theirs[intent["id"]])
        elif STATES[intent["status"]] in ("voided", "failed"):
            figures["payments declined or voided, with no order"] += 1
        else:
            problems.append(f"payment {intent['id']} is {intent['status']}, with no order and no alert")
    for currency in CURRENCIES:
        figures[f"the sandbox's balance, {currency}"] = balance = dashboard.balance(currency)
        figures[f"flagged with no order, {currency}"] = flagged[currency]
        if balance != figures[f"our balance, {currency}"] + flagged[currency]:
            problems.append(f"the balances differ in {currency}")
    return verdict


def net(record):
    return record["captured"] - record["refunded"] - record["disputed"]


def met_with(order):
    """What a run must meet with to prove anything."""
    yield from {f"refunds: {refund.kind}" for refund in order.refunds}
    yield from {f"units credited: {u.where}" for r in order.refunds for line in r.lines for u in line.units}
    yield from {f"disputes: {dispute.stage}, {dispute.state}" for dispute in order.disputes}
    payouts = Counter(each.refund_id for each in order.operations if (each.kind, each.state) == ("refund", "succeeded"))
    for name, applies in (
        ("orders held for review", order.review_reasons),
        ("orders with several payments", len(order.payments) > 1),
        ("orders with a refund paid in parts", max(payouts.values(), default=0) > 1),
    ):
        if applies:
            yield name


def their_records(dashboard):
    intents = {intent["id"]: intent for intent in dashboard.objects("payment_intent")}
    records = {
        key: {"state": STATES[intent["status"]], "captured": intent["amount_received"], "refunded": 0, "disputed": 0}
        for key, intent in intents.items()
    }
    for each in dashboard.objects("refund"):
        records[each["payment_intent"]]["refunded"] += 0 if each["status"] in ("failed", "canceled") else each["amount"]
    for each in dashboard.objects("dispute"):
        records[each["payment_intent"]]["disputed"] += each["amount"] if has_withdrawn_funds(each["status"]) else 0
    return intents, records


def our_record(order, payment):
    moved = Counter()
    for operation in order.operations:
        if operation.payment_id == payment.id and operation.state in ("pending", "succeeded"):
            moved[operation.kind] += operation.amount
    # A failed refund that staff paid themselves never reached the provider.
    moved["refund"] -= sum(each.amount for each in paid_by_staff(order) if each.payment_id == payment.id)
    disputed = order.money.disputed
    return {"state": payment.state, "captured": moved["capture"], "refunded": moved["refund"], "disputed": disputed}


def paid_by_staff(order):
    return [o for o in order.operations if (o.kind, o.state, o.reference) == ("refund", "succeeded", None)]


def loose_ends(order, flags):
    if any(operation.state in ("unknown", "pending") for operation in order.operations):
        yield "an operation is unfinished"
    if any(shipment.state == "dispatching" for shipment in order.shipments):
        yield "a parcel is stuck"
    if order.state == "canceled" and order.money.total and not (order.shipments or order.disputes):
        yield f"it is canceled, but still costs {order.money.total}"
    if flags or order.disputes:
        return
    if order.money.owed_back:
        yield "the shopper is owed money, and no alert says so"
    if any(refund.state != "succeeded" for refund in order.refunds):
        yield "a refund is unpaid, and no alert says so"
    standing = any(payment.state == "authorized" for payment in order.payments)
    unsent = all(line.units.get("canceled") == line.quantity for line in order.lines)
    if unsent and not order.shipments and (standing or order.money.captured != order.money.refunded):
        yield "it is canceled, but the shopper is out of pocket and no alert says so"
