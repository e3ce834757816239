"""Changes to a customer, and what they mean for the account's sessions and its open checkout."""

from typing import Annotated

from msgspec.structs import replace

from tillwright.accounts import ownership
from tillwright.carts import stored_cart
from tillwright.checkout import release
from tillwright.checkout.records import StoredCheckout, open_for
from tillwright.customers import records
from tillwright.customers.records import Customer, NewCustomer
from tillwright.errors import Unavailable
from tillwright.runtime.context import Context
from tillwright.runtime.db import Tx
from tillwright.runtime.validation import Changes, PatchOf

_MAX_TRIES = 5


def update(ctx: Context, customer_id: str, changes: Annotated[Changes, PatchOf(NewCustomer)]) -> Customer:
    """Changes a customer. A new email is unverified unless you say otherwise.

    A new name, phone or address first empties an unproven account and signs it out, unless you also verify it.
    """
    return change(ctx, customer_id, changes, for_owner=not changes.get("email_verified"))


def change(ctx: Context, customer_id: str, changes: Changes, *, for_owner: bool = False) -> Customer:
    """`for_owner` says that personal details are meant for the email's owner, who may not be the one signed in."""
    for _ in range(_MAX_TRIES):
        with ctx.write() as tx:
            before = records.require(tx, customer_id, lock=True)
            after = records.tidy(tx, replace(before, **changes))
            if not (outdated := _using_old_address(tx, before, after)):
                if for_owner and _personal(after) != _personal(before):
                    before = ownership.reclaim(tx, before)
                return records.change(tx, before, changes)
        for checkout in outdated:  # one that turns out to be paid is an order, and no longer in the way
            release.close(ctx, checkout)
    raise Unavailable("The cart is changing too quickly. Try again.", code="busy")


def _personal(customer: Customer) -> tuple[object, ...]:
    return customer.name, customer.phone, customer.addresses


def _using_old_address(tx: Tx, before: Customer, after: Customer) -> list[StoredCheckout]:
    gone = [address for address in before.addresses if address not in after.addresses]
    cart = stored_cart.find(tx, stored_cart.id_for_customer(tx, before.id) or "", lock=True) if gone else None
    started = open_for(tx, cart) if cart else []
    return [each for each in started if each.contact.shipping_address in gone or each.contact.billing_address in gone]
