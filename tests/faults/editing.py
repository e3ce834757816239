"""How simulated staff edit orders and take them by phone."""

from tests.faults.staff import on_an_order, perhaps_twice, units_in
from tests.faults.world import CURRENCIES, METHODS, SKUS
from tests.support.market import ADDRESS, link_of
from tillwright.carts.stored_cart import id_in


def other_goods(world):
    lines = world.some((sku, 3) for sku in world.random.sample(SKUS, 2))
    return [line | {"unit_price": world.random.randint(0, 3000)} if world.chance(0.2) else line for line in lines]


def edit(world, order, **changes):
    """As previewed, though something else may happen first."""
    preview = world.shop.orders.preview_edit(order.id, **changes)
    world.meanwhile()
    made = perhaps_twice(world, world.shop.orders.edit, order.id, **changes, expected_fingerprint=preview.fingerprint)
    assert made.difference == preview.difference
    return made


@on_an_order
def swap_size(world, order):
    if not (lines := units_in(world, order, "open", "packed")):
        return False
    others = [line | {"sku": line["sku"][:-1] + ("S" if line["sku"].endswith("L") else "L")} for line in lines]
    return edit(world, order, remove=lines, add=others)


@on_an_order
def add_goods(world, order):
    return edit(world, order, add=other_goods(world), shipping_method=None if order.shipping else "post")


@on_an_order
def remove_goods(world, order):
    if not (lines := units_in(world, order, "open", "packed")):
        return False
    return edit(world, order, remove=lines, add=other_goods(world) if world.chance(0.5) else [])


@on_an_order
def change_delivery(world, order):
    if not units_in(world, order, "open", "packed"):
        return False
    changes = {"shipping_method": world.pick(METHODS), "add": other_goods(world) if world.chance(0.2) else []}
    if changes["shipping_method"] != "pickup":
        changes["shipping_address"] = ADDRESS | {"line1": f"{world.random.randint(1, 3)} High Street"}
    if world.chance(0.2):
        changes["shipping_price"] = world.random.randint(0, 900)
    return edit(world, order, **changes)


@on_an_order
def exchange_for_other(world, order):
    if not (back := world.pick(each for each in order.returns if each.state == "inspected")):
        return False
    swaps = [line | {"for_sku": world.pick(SKUS)} for line in world.some((p.sku, p.quantity) for p in back.lines)]
    wanted = {"lines": swaps} if world.chance(0.5) else {"add": other_goods(world)}
    preview = world.shop.returns.preview_exchange(back.id, **wanted)
    return world.shop.returns.exchange(back.id, **wanted, expected_fingerprint=preview.fingerprint)


def staff_terms(world):
    custom = {"title": "Engraving", "unit_price": world.random.randint(0, 900), "requires_shipping": world.chance(0.5)}
    return {
        "lines": other_goods(world) + [custom] * world.chance(0.4),
        "discount": world.pick([None, {"percent": "12.5"}, {"amount": world.random.randint(1, 2000)}]),
        "shipping_price": world.pick([None, None, 0, 250]),
    }


def make_draft(world):
    """Its link goes to a shopper, who treats it as any cart."""
    customer_id = world.pick(world.customers) if world.chance(0.4) else None
    buyer = {"customer_id": customer_id, "use_store_credit": True} if customer_id else {"email": "caller@example.com"}
    details = {"currency": world.pick(CURRENCIES), "shipping_address": ADDRESS, "shipping_method": "post"}
    draft = perhaps_twice(world, world.shop.drafts.create, details | buyer | staff_terms(world))
    world.carts.append((link_of(draft), None))


def handle_draft(world):
    drafts = world.shop.drafts
    if not (draft_id := world.pick(id_in(link) for link, _ in world.carts if link.startswith("draft_"))):
        return False
    if world.chance(0.6):
        return drafts.place(draft_id, expected_total=drafts.get(draft_id).totals.total)
    return drafts.update(draft_id, staff_terms(world)) if world.chance(0.8) else drafts.delete(draft_id)


ACTIONS = {
    swap_size: 4,
    add_goods: 3,
    remove_goods: 3,
    change_delivery: 3,
    exchange_for_other: 20,
    make_draft: 1.5,
    handle_draft: 1.5,
}
