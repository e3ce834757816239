"""What simulated shoppers do."""

from contextlib import suppress

from tests.faults.staff import on_an_order
from tests.faults.world import CURRENCIES, SKUS
from tests.support.market import ADDRESS, key
from tillwright.errors import Unavailable
from tillwright.orders import access
from tillwright.sandbox.paypal.fundings import FUNDINGS
from tillwright.sandbox.stripe.cards import CARDS, GOOD_CARD

# iDEAL cannot be held, and MobilePay cannot be captured in part.
OTHER_METHODS = {"GBP": ("klarna", "paypal"), "EUR": ("ideal", "ideal", "mobilepay", "mobilepay", "bancontact")}


def provider(world):
    return "paypal" if world.chance(0.3) else "stripe"


def fill_cart(world):
    lines = world.some((sku, 4) for sku in world.random.sample(SKUS, 3))
    cart = world.shop.carts.create(lines=lines, currency=world.pick(CURRENCIES))
    give_details(world, cart.id, None)
    world.carts.append((cart.id, None))


def give_details(world, cart_id, customer_id):
    email = {} if customer_id else {"email": f"shopper{world.random.randrange(40)}@example.com"}
    details = email | {"shipping_address": ADDRESS, "shipping_method": "post"}
    return world.shop.carts.update(cart_id, details, customer_id=customer_id)


def on_a_cart(action):
    def act(world):
        return bool(world.carts) and action(world, *world.pick(world.carts))

    act.__name__ = action.__name__
    return act


@on_a_cart
def add_to_cart(world, cart_id, customer_id):
    world.shop.carts.add_line(cart_id, world.pick(SKUS), 1, customer_id=customer_id)


@on_a_cart
def enter_code(world, cart_id, customer_id):
    world.shop.carts.apply_coupon(cart_id, world.pick(["ONCE", "SHIP", "FEW", *world.codes]), customer_id=customer_id)


@on_a_cart
def sign_in(world, cart_id, customer_id):
    if customer_id:
        return False
    customer_id = world.pick(world.customers)
    session = world.shop.accounts.mint_session(customer_id, cart_id=cart_id)
    world.carts.remove((cart_id, None))
    world.carts.append((session.cart.id, customer_id))
    return None


@on_a_cart
def check_out(world, cart_id, customer_id):
    cart = world.shop.carts.get(cart_id, customer_id=customer_id)
    if not cart.lines:
        return False
    if not cart.shipping_address:
        cart = give_details(world, cart_id, customer_id)
    request = {
        "expected_total": cart.totals.total,
        "idempotency_key": key(),
        "payment_method": "manual" if world.chance(0.15) else provider(world),
        "if_short": world.pick(["ask", "ship_available", "ship_available"]),
        "customer_id": customer_id,
    }
    with suppress(Unavailable):  # a second click, or a retry
        if world.chance(0.2):
            world.shop.checkout.start(cart_id, **request)
    checkout = world.shop.checkout.start(cart_id, **request)
    assert checkout.totals.total <= cart.totals.total
    return go_to_page(world, checkout)


def go_to_page(world, checkout):
    world.accepted[checkout.id] = checkout.to_pay
    if checkout.payment_url and checkout not in world.checkouts:
        world.checkouts.append(checkout)


@on_an_order
def open_link(world, order):
    if not (order.money.to_pay or world.chance(0.02)):
        return False
    request = {"expected_amount": order.money.to_pay or 1, "payment_method": provider(world), "idempotency_key": key()}
    checkout = world.shop.checkout.pay_order(order.id, **request, customer_id=order.customer_id)
    assert checkout.to_pay == order.money.to_pay
    return go_to_page(world, checkout)


@on_an_order
def change_own_order(world, order):
    store, owner = world.shop.store, {"key": access.key_of(world.shop.ctx, order.id)}
    if world.chance(0.5):
        return store.correct_address(order.id, ADDRESS | {"line1": "9 Low Street"}, **owner)
    return store.cancel_order(order.id, **owner)


def pay(world):
    if not (checkout := world.pick(world.checkouts)):
        return False
    world.checkouts.remove(checkout)
    card = GOOD_CARD if world.chance(0.6) else world.pick(CARDS)
    if world.chance(0.25):
        card = world.pick(OTHER_METHODS[checkout.currency])
    if checkout.payment_method == "paypal":
        card = "balance" if world.chance(0.6) else world.pick(FUNDINGS)
    # Paying twice gives the first payment again, whose amount can no longer be what goes wrong.
    again = checkout.id in world.paid
    intent = world.pay(checkout, card)
    if card == GOOD_CARD and world.chance(0.02) and not again:
        world.sandbox.dashboard.tamper(intent, amount=checkout.to_pay + 1)
    else:
        world.intents.append(intent)
    if world.chance(0.6):
        world.shop.checkout.confirm(checkout.id)
    elif world.chance(0.2):  # the back button, after paying
        world.shop.checkout.abandon(checkout.id)
    return None


def abandon(world):
    return bool(world.checkouts) and world.shop.checkout.abandon(world.pick(world.checkouts).id)


ACTIONS = {
    fill_cart: 8,
    add_to_cart: 3,
    enter_code: 4,
    sign_in: 1.5,
    check_out: 12,
    open_link: 10,
    pay: 16,
    abandon: 1,
    change_own_order: 1.5,
}
