"""What simulated staff and shoppers do with gift cards. What staff put on each is noted outside the shop."""

from datetime import timedelta

from tests.faults.shoppers import on_a_cart
from tests.faults.staff import perhaps_twice
from tests.faults.world import CURRENCIES


def on_a_card(action):
    def act(world):
        card = world.pick(world.shop.gift_cards.list(limit=8).items)
        return bool(card) and action(world, card)

    act.__name__ = action.__name__
    return act


def issue_card(world):
    amount = world.pick([world.random.randint(1, 3000), world.random.randint(3000, 30_000)])
    expires_at = world.shop.ctx.clock() + timedelta(hours=2) if world.chance(0.1) else None
    asked = {"amount": amount, "currency": world.pick(CURRENCIES), "expires_at": expires_at}
    card = perhaps_twice(world, world.shop.gift_cards.create, asked)
    world.given[card.id] += amount
    world.cards.append(card)


def give_credit(world):
    asked = {"amount": world.random.randint(1, 5000), "currency": world.pick(CURRENCIES), "reason": "Sorry"}
    card = perhaps_twice(world, world.shop.gift_cards.give_credit, world.pick(world.customers), **asked)
    world.given[card.id] += asked["amount"]


@on_a_card
def adjust_card(world, card):
    amount = world.pick([-card.balance, world.random.randint(-2000, 2000)])
    perhaps_twice(world, world.shop.gift_cards.adjust, card.id, amount=amount, reason="Correction")
    world.given[card.id] += amount


@on_a_card
def switch_card(world, card):
    return (world.shop.gift_cards.enable if card.disabled else world.shop.gift_cards.disable)(card.id)


@on_a_card
def replace_code(world, card):
    """Which is also how shoppers here come by the codes of cards that were sold, or emailed as store credit."""
    world.cards.append(world.shop.gift_cards.replace_code(card.id))


@on_a_cart
def enter_card(world, cart_id, customer_id):
    carts = world.shop.carts
    cart = carts.get(cart_id, customer_id=customer_id)
    if cart.gift_cards and world.chance(0.2):
        return carts.remove_gift_card(cart_id, world.pick(cart.gift_cards).id, customer_id=customer_id)
    if customer_id and world.chance(0.6):
        return carts.update(cart_id, {"use_store_credit": True}, customer_id=customer_id)
    code = world.pick(card.code for card in world.cards if card.currency == cart.currency or world.chance(0.1))
    return bool(code) and carts.apply_gift_card(cart_id, code, customer_id=customer_id)


ACTIONS = {issue_card: 2, give_credit: 0.7, adjust_card: 0.5, switch_card: 0.4, replace_code: 1.5, enter_card: 9}
