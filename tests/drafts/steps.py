from contextlib import contextmanager

import pytest

from tests.support.market import ADDRESS, units
from tillwright.errors import Refusal

EMAIL = "caller@example.com"


def draft(shop, **changes):
    """Two mugs, ready to be paid for."""
    usual = {"email": EMAIL, "lines": units(MUG=2), "shipping_address": ADDRESS, "shipping_method": "post"}
    return shop.drafts.create(usual | changes)


def unpaid_order(shop, **changes):
    made = draft(shop, **changes)
    return shop.drafts.place(made.id, expected_total=made.totals.total)


def mail(shop, subject):
    shop.jobs.run_due()
    return [message for message in shop.mail.list().items if subject in message.subject]


@contextmanager
def refused(code, words=""):
    with pytest.raises(Refusal) as raised:
        yield
    assert (raised.value.code, words in raised.value.message) == (code, True), raised.value.message
