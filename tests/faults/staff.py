"""What simulated staff do. They often ask for what cannot be done, and click twice."""

from collections import Counter

from tests.faults.world import COUNTED, LOCATIONS
from tests.support.market import key

PLACES = {
    "unsent": ("open", "packed"),
    "with_shopper": ("shipped",),
    "lost": ("lost",),
    "on_return": ("returning", "returned"),
}


def on_an_order(action):
    def act(world):
        order = world.order()
        return bool(order) and action(world, order)

    act.__name__ = action.__name__
    return act


def units_in(world, order, *buckets):
    lines = [line for line in order.lines if line.requires_shipping or world.chance(0.1)]
    return world.some((line.sku, sum(line.units.get(bucket, 0) for bucket in buckets)) for line in lines)


def perhaps_twice(world, call, *args, **kwargs):
    idempotency_key = key()
    first = call(*args, **kwargs, idempotency_key=idempotency_key)
    if world.chance(0.2):
        assert call(*args, **kwargs, idempotency_key=idempotency_key).id == first.id
    return first


@on_an_order
def pack(world, order):
    if not (lines := units_in(world, order, "open", "lost")):
        return False
    chosen = {"lines": lines, "location": world.pick(LOCATIONS)} if world.chance(0.4) else {}
    return perhaps_twice(world, world.shop.shipments.create, order.id, **chosen)


@on_an_order
def move_parcel(world, order):
    shipments = world.shop.shipments
    if not (parcel := world.pick(s for s in order.shipments if s.state not in ("canceled", "delivered"))):
        return False
    if parcel.state == "lost":
        return shipments.reship(parcel.id)
    if parcel.state == "dispatched":
        return (shipments.lose if world.chance(0.3) else shipments.deliver)(parcel.id)
    if world.chance(0.1):
        return shipments.discard(parcel.id)
    return shipments.dispatch(parcel.id, allow_unpaid=world.chance(0.5))


@on_an_order
def cancel(world, order):
    if not (lines := units_in(world, order, "open", "packed")):
        return False
    return perhaps_twice(world, world.shop.orders.cancel, order.id, lines=lines if world.chance(0.6) else None)


def placed_units(world, order):
    """Refund lines that say where their units are."""
    found = [line | {"where": where} for where, buckets in PLACES.items() for line in units_in(world, order, *buckets)]
    return world.random.sample(found, min(len(found), world.random.randint(1, 2)))


@on_an_order
def refund(world, order):
    what = world.pick(
        [
            {"lines": world.some((line.sku, line.quantity - line.credited) for line in order.lines)},
            {"lines": placed_units(world, order)},
            {"lines": placed_units(world, order), "amount": world.random.randint(1, 200)},
            {"amount": world.random.randint(1, order.money.refundable + 1)},
            {"shipping": True},
        ]
    )
    if world.chance(0.2):
        what["to"] = "store_credit"
    elif order.payments and world.chance(0.15):
        what["payment_id"] = world.pick(order.payments).id
    perhaps_twice(world, world.shop.refunds.create, order.id, **what)


@on_an_order
def refund_early(world, order):
    """By line, of units whose return has yet to be settled."""
    if not (back := world.pick(r for r in order.returns if r.state in ("requested", "received", "inspected"))):
        return False
    where = {"where": "on_return"} if world.chance(0.5) else {}
    lines = [line | where for line in world.some((portion.sku, portion.quantity) for portion in back.lines)]
    return perhaps_twice(world, world.shop.refunds.create, order.id, lines=lines)


@on_an_order
def give_overpayment(world, order):
    if not (owed := order.money.owed_back):
        return False
    amount = world.pick([owed, owed, world.random.randint(1, owed), owed + 100])
    return perhaps_twice(world, world.shop.refunds.create, order.id, amount=amount)


@on_an_order
def reissue_refund(world, order):
    refunds, failed = world.shop.refunds, world.pick(each for each in order.refunds if each.state == "failed")
    return bool(failed) and (refunds.reissue if world.chance(0.8) else refunds.mark_paid)(failed.id)


@on_an_order
def take_payment(world, order):
    if not order.money.outstanding:
        return False
    authorized = any(payment.state == "authorized" for payment in order.payments) and world.chance(0.7)
    return (world.shop.orders.capture if authorized else world.shop.orders.mark_paid)(order.id)


@on_an_order
def record_amount(world, order):
    """Part of what is owed, all of it, or too much."""
    if not ((owed := order.money.outstanding) or world.chance(0.1)):
        return False
    amount = world.pick([world.random.randint(1, owed + 1), owed or 1, owed + world.random.randint(1, 2000)])
    return perhaps_twice(world, world.shop.orders.mark_paid, order.id, amount=amount)


@on_an_order
def review(world, order):
    return order.needs_review and world.shop.orders.resolve_review(order.id, world.pick(["accept", "accept", "cancel"]))


def findings(world, lines):
    outcomes = ["restock", "restock", "damaged", "wrong_item", "missing"]
    found = Counter((sku, world.pick(outcomes)) for sku, quantity in lines for _ in range(quantity))
    return [{"sku": sku, "quantity": quantity, "outcome": outcome} for (sku, outcome), quantity in found.items()]


@on_an_order
def open_return(world, order):
    if not (lines := units_in(world, order, "shipped")):
        return False
    if world.chance(0.7):
        return perhaps_twice(world, world.shop.returns.create, order.id, lines)
    found = findings(world, [(line["sku"], line["quantity"]) for line in lines])
    return perhaps_twice(world, world.shop.returns.receive_unannounced, order.id, found)


@on_an_order
def move_return(world, order):
    returns = world.shop.returns
    if not (back := world.pick(r for r in order.returns if r.state in ("requested", "received", "inspected"))):
        return False
    if back.state == "inspected" and world.chance(0.5):
        return returns.refund(back.id, shipping=world.chance(0.3), to=world.pick([None, None, "store_credit"]))
    if back.state == "inspected":
        swaps = [
            line | {"for_sku": line["sku"][:-1] + world.pick("SL")}
            for line in world.some((portion.sku, portion.quantity) for portion in back.lines)
        ]
        return returns.exchange(back.id, lines=swaps)
    if world.chance(0.1):
        return returns.reject(back.id)
    if back.state == "requested":
        for step in (returns.approve, returns.ship, returns.receive):
            step(back.id)
    return returns.inspect(back.id, findings(world, [(portion.sku, portion.quantity) for portion in back.lines]))


def count_stock(world):
    sku, location = world.pick(COUNTED), world.pick(LOCATIONS)
    level = world.shop.skus.get(sku).locations[location]
    spare = world.random.randint(-2, 2 if sku.startswith(("RARE", "SOON")) else 25)
    world.shop.skus.adjust_stock(sku, location=location, on_hand=max(0, level.held + level.committed + spare))


def move_stock(world):
    """By a transfer, or by two entries that may leave one location short."""
    sku, quantity = world.pick(COUNTED), world.random.randint(1, 4)
    source, target = world.random.sample(LOCATIONS, 2)
    if world.chance(0.5):
        world.shop.skus.transfer_stock(sku, from_location=source, to_location=target, quantity=quantity)
    else:
        world.shop.skus.adjust_stock(sku, location=source, change=-quantity)
        world.shop.skus.adjust_stock(sku, location=target, change=quantity)


def change_offers(world):
    shop = world.shop
    world.codes.extend(shop.promotions.generate_codes(world.batch, count=1))
    most = shop.promotions.times_used(world.limited) + world.random.randint(-1, 2)
    shop.promotions.update(world.limited, {"max_uses": max(1, most)})


def change_settings(world):
    world.shop.profile.update(
        {"capture": world.pick(["dispatch", "checkout"]), "prices_include_tax": world.chance(0.5)}
    )


ACTIONS = {
    pack: 10,
    move_parcel: 28,
    cancel: 3,
    refund: 5,
    refund_early: 6,
    give_overpayment: 5,
    reissue_refund: 4,
    record_amount: 2,
    take_payment: 2,
    review: 10,
    open_return: 10,
    move_return: 40,
    count_stock: 4,
    move_stock: 1,
    change_offers: 1,
    change_settings: 0.5,
}
