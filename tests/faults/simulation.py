"""A seeded run of shoppers, staff, jobs and a faulty sandbox, judged once it has settled.

python -m tests.faults.simulation --seed 1 --operations 100000
"""

import argparse
import json
import logging
import math
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from unittest import mock

from tests.faults import cards, editing, shoppers, staff, weather
from tests.faults.verdict import every, judge, settle
from tests.faults.world import World
from tests.support.market import open_market
from tests.support.servers import serving
from tillwright import create_app
from tillwright.payments.paypal import connection
from tillwright.payments.stripe import adapter
from tillwright.runtime.clock import ManualClock

START = datetime(2027, 1, 1, tzinfo=UTC)
ACTIONS = shoppers.ACTIONS | staff.ACTIONS | editing.ACTIONS | cards.ACTIONS | weather.ACTIONS


class Tracebacks(logging.Handler):
    """Jobs and webhooks log an unexpected error and go on, which would hide it."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def emit(self, record):
        if traceback := json.loads(record.getMessage()).get("exception"):
            self.seen.append(traceback)


def count_faults(faults, counted):
    def counting(decide, what):
        def call(*args):
            outcome = decide(*args)
            counted[f"{what}: {outcome or 'answered'}"] += 1
            return outcome

        return call

    faults.for_call = counting(faults.for_call, "API calls")
    faults.for_webhook = counting(faults.for_webhook, "webhook attempts")


def simulate(database_url, seed, operations, go_on=lambda world: True):
    """Returns the world and the verdict on it."""
    tracebacks, counted = Tracebacks(), Counter()
    with ExitStack() as stack:
        for caller in (adapter, connection):
            stack.enter_context(mock.patch.object(caller, "RETRY_WAITS", (0,) * len(caller.RETRY_WAITS)))
        stack.enter_context(mock.patch.object(logging.getLogger("tillwright"), "handlers", [tracebacks]))
        world = World(open_market(stack, database_url, ManualClock(START)), seed, ACTIONS)
        world.sandbox.webhook_url = f"{stack.enter_context(serving(create_app(world.shop)))}/webhooks/stripe"
        count_faults(world.sandbox.faults, counted)
        weather.usual_faults(world)
        while world.operations < operations and go_on(world):
            world.step()
        unsettled = [f"audit, before settling: {f.record}: {f.message}" for f in world.shop.audit.run().faults]
        world.calm, world.skew = True, timedelta()
        settle(world.shop, world.sandbox, world.stripe_clock)
        verdict = judge(world.shop, world.sandbox, world.accepted, world.given)
        verdict.problems += [*unsettled, *dict.fromkeys(tracebacks.seen)]
        verdict.figures.update(counted)
        verdict.figures["dead tasks"] = sum(1 for _ in every(world.shop.jobs.dead_tasks))
        verdict.figures["days simulated"] = (world.stripe_clock() - START).days
    return world, verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--operations", type=int, default=5_000)
    parser.add_argument("--database-url", help="an empty database, which is kept; by default a temporary SQLite file")
    parser.add_argument("--minutes", type=float, default=math.inf, help="settle early if it takes longer")
    options, shown, began = parser.parse_args(), [0], time.monotonic()

    def go_on(world):
        if world.operations >= shown[-1] + 5_000:
            shown.append(world.operations)
            print(f"{world.operations:,} operations", file=sys.stderr)
        return time.monotonic() - began < options.minutes * 60

    with tempfile.TemporaryDirectory() as folder:
        url = options.database_url or f"sqlite:///{folder}/shop.db"
        world, verdict = simulate(url, options.seed, options.operations, go_on)
    print(f"Seed {options.seed}: {world.operations:,} operations, of which {world.refused.total():,} were refused.\n")
    for name in (action.__name__ for action in ACTIONS):
        why = ", ".join(f"{code} {n:,}" for (action, code), n in world.refused.most_common() if action == name)
        print(f"{name:<20}{world.done[name]:>8,}  {why}")
    print("", *(f"{name:<46}{figure:>14,}" for name, figure in sorted(verdict.figures.items())), "", sep="\n")
    print(*verdict.problems, f"Problems: {len(verdict.problems)}", sep="\n")
    return 1 if verdict.problems else 0


if __name__ == "__main__":
    sys.exit(main())
