"""What happens to the simulated shop unasked: providers' dashboards, banks, outages, time, and its own jobs."""

from datetime import timedelta

from tests.faults.world import COUNTED, LOCATIONS

FAULT_RATE = 0.12


def on_a_payment(action):
    def act(world):
        intent = world.intent()
        return bool(intent) and action(world, world.dashboard_of(intent), intent)

    act.__name__ = action.__name__
    return act


def part_or_all(world):
    return world.random.randint(30, 900) if world.chance(0.5) else None


@on_a_payment
def dashboard_capture(world, dashboard, intent):
    dashboard.capture(intent, part_or_all(world))


def capture_too_much(world):
    """The whole authorization, after some of the order was canceled."""
    order = world.order()
    held = [payment for payment in order.payments if payment.state == "authorized"] if order else []
    if not held or sum(payment.amount for payment in held) <= order.money.outstanding:
        return False
    intent = world.pick(held).reference
    return world.dashboard_of(intent).capture(intent)


@on_a_payment
def dashboard_void(world, dashboard, intent):
    world.pick([dashboard.void, getattr(dashboard, "lapse", dashboard.void)])(intent)


@on_a_payment
def dashboard_refund(world, dashboard, intent):
    dashboard.refund(intent, part_or_all(world))


@on_a_payment
def dispute(world, dashboard, intent):
    dashboard.dispute(intent, part_or_all(world), inquiry=world.chance(0.5))


def bank_decides(world):
    """A dispute moves on or ends, or a refund bounces."""
    if not (order := world.order()):
        return False
    if disputed := world.pick(each for each in order.disputes if each.state == "open" or world.chance(0.3)):
        payment = next(each for each in order.payments if each.id == disputed.payment_id)
        dashboard = world.dashboard_of(payment.reference)
        if disputed.state == "open" and world.chance(0.5):
            return dashboard.close_dispute(disputed.id, won=world.chance(0.5))
        if payment.method == "paypal":
            return dashboard.escalate_dispute(disputed.id)
        if disputed.stage != "inquiry" and disputed.state == "open":
            dashboard.move_dispute(disputed.id, "under_review")
        status = "needs_response" if disputed.stage == "inquiry" else "appeal_needs_response"
        return dashboard.move_dispute(disputed.id, status)
    refund = world.pick(
        o.reference for o in order.operations if str(o.reference).startswith("re_") and o.state != "failed"
    )
    return bool(refund) and world.sandbox.dashboard.fail_refund(refund)


def saved_error(world):
    """A provider answers 500, before or after acting, and Stripe gives that answer again to the same key for a day."""
    call = world.pick(["POST */capture", "POST */cancel", "POST */refunds", "POST */refund", "POST */authorize"])
    world.sandbox.faults.next(call, world.pick(["500", "500_after"]))


def deliver_webhooks(world):
    world.sandbox.deliver_webhooks()


def run_jobs(world):
    world.sandbox.tick()
    world.shop.jobs.run_due()


def time_passes(world):
    world.stripe_clock.advance(seconds=world.random.randint(1, 90))
    if world.outage:
        world.outage -= 1
        if world.chance(0.25):  # long enough for holds to be released unconfirmed
            world.stripe_clock.advance(hours=3)
            run_jobs(world)
            for sku in world.random.sample(COUNTED, 5):  # and for their stock to go elsewhere
                for location in LOCATIONS:
                    world.shop.skus.adjust_stock(sku, location=location, on_hand=0)
            for card in (world.shop.gift_cards.get(each.id) for each in world.cards):  # and their cards' money
                if spent := world.pick([card.balance, card.balance // 2]):
                    world.shop.gift_cards.adjust(card.id, amount=-spent, reason="Paid out")
                    world.given[card.id] -= spent
        if not world.outage:
            usual_faults(world)


def clock_jumps(world):
    """Everyone's leaps ahead, or the shop's alone is set forward or back."""
    if world.chance(0.5):
        world.stripe_clock.advance(minutes=world.pick([35, 35, 60, 200, 60 * 25, 60 * 24 * 8]))
    else:
        world.skew = timedelta(seconds=world.random.randint(-200, 280))


def outage(world):
    """The payment pages still work, but the shop and its providers cannot reach each other."""
    world.outage = world.random.randint(2, 6)
    world.sandbox.faults.next("*", world.pick(["unreachable", "429"]), times=10**9)
    world.sandbox.faults.webhooks = world.pick(["hold", "drop"])
    while world.checkouts:
        world.intents.append(world.pay(world.checkouts.pop()))


def usual_faults(world):
    faults = world.sandbox.faults
    faults.clear()
    faults.randomize(world.random.randrange(2**32), FAULT_RATE)
    faults.webhooks = world.pick(["deliver", "deliver", "deliver", "reverse", "repeat", "drop"])


ACTIONS = {
    dashboard_capture: 1,
    capture_too_much: 6,
    dashboard_void: 0.6,
    dashboard_refund: 1.2,
    dispute: 0.8,
    bank_decides: 4,
    saved_error: 0.5,
    deliver_webhooks: 4,
    run_jobs: 2,
    time_passes: 6,
    clock_jumps: 0.5,
    outage: 0.3,
}
