"""What happens to the simulated shop unasked: Stripe's dashboard, banks, outages, time, and its own jobs."""

from datetime import timedelta

from tests.faults.world import COUNTED, LOCATIONS

FAULT_RATE = 0.12


def on_a_payment(action):
    def act(world):
        intent = world.intent()
        return bool(intent) and action(world, world.sandbox.dashboard, intent)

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
    if not (order and order.money.total < order.totals.total and order.payments[0].state == "authorized"):
        return False
    return world.sandbox.dashboard.capture(order.payments[0].reference)


@on_a_payment
def dashboard_void(world, dashboard, intent):
    world.pick([dashboard.void, dashboard.lapse])(intent)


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
        if disputed.state == "open" and world.chance(0.5):
            return world.sandbox.dashboard.close_dispute(disputed.id, won=world.chance(0.5))
        if disputed.stage != "inquiry" and disputed.state == "open":
            world.sandbox.dashboard.move_dispute(disputed.id, "under_review")
        status = "needs_response" if disputed.stage == "inquiry" else "appeal_needs_response"
        return world.sandbox.dashboard.move_dispute(disputed.id, status)
    refund = world.pick(each.reference for each in order.operations if each.reference and each.state != "failed")
    return bool(refund) and world.sandbox.dashboard.fail_refund(refund)


def saved_error(world):
    """Stripe answers 500, before or after acting, and gives that answer again to the same key for a day."""
    call = world.pick(["POST */capture", "POST */cancel", "POST */refunds"])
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
        if not world.outage:
            usual_faults(world)


def clock_jumps(world):
    """Everyone's leaps ahead, or the shop's alone is set forward or back."""
    if world.chance(0.5):
        world.stripe_clock.advance(minutes=world.pick([35, 35, 60, 200, 60 * 25, 60 * 24 * 8]))
    else:
        world.skew = timedelta(seconds=world.random.randint(-200, 280))


def outage(world):
    """The payment pages still work, but the shop and Stripe cannot reach each other."""
    world.outage = world.random.randint(2, 6)
    world.sandbox.faults.next("*", world.pick(["unreachable", "429"]), times=10**9)
    world.sandbox.faults.webhooks = world.pick(["hold", "drop"])
    while world.checkouts:
        checkout = world.checkouts.pop()
        world.intents.append(world.sandbox.pay(checkout.payment_url)["payment_intent"])
        world.paid.add(checkout.id)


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
