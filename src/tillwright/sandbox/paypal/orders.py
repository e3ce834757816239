"""An order's life: made, approved by the shopper, and then authorized by the shop or left to lapse."""

import msgspec

from tillwright.sandbox.errors import SessionExpiredError, UnusableCardError
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import money, payments, views
from tillwright.sandbox.paypal.bodies import NewOrder, PurchaseUnit
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.fundings import FUNDINGS, funding_of
from tillwright.sandbox.paypal.ledger import ORDER, Ledger

LAPSES_IN = 3 * 3600


def create(ledger: Ledger, asked: NewOrder, site: str) -> Record:
    unit, experience = asked.purchase_units[0], asked.payment_source.paypal.experience_context
    total = _total(unit)
    if experience.shipping_preference == "SET_PROVIDED_ADDRESS":
        if unit.shipping is None:
            raise PayPalError("SHIPPING_ADDRESS_INVALID")
        if not unit.shipping.address.admin_area_2:
            raise PayPalError("CITY_REQUIRED", field="/purchase_units/0/shipping/address/admin_area_2")
    order = ledger.create(
        ORDER,
        None,
        "PAYER_ACTION_REQUIRED",
        amount=total,
        currency=unit.amount.currency_code,
        unit=msgspec.to_builtins(unit),
        return_url=experience.return_url,
        cancel_url=experience.cancel_url,
        site=site,
        funding=None,
    )
    ledger.schedule(order, ledger.now + LAPSES_IN)
    return order


def _total(unit: PurchaseUnit) -> int:
    def units(amount: money.Money) -> int:
        if (value := amount.units(unit.amount.currency_code, "MULTI_CURRENCY_ORDER")) < 0:
            raise PayPalError("CANNOT_BE_NEGATIVE")
        return value

    total = money.positive(units(unit.amount))
    parts = {name: units(part) for name, part in unit.amount.breakdown.items()}
    if parts and sum(-part if name == "discount" else part for name, part in parts.items()) != total:
        raise PayPalError("AMOUNT_MISMATCH")
    if unit.items and parts.get("item_total") != sum(units(i.unit_amount) * int(i.quantity) for i in unit.items):
        raise PayPalError("ITEM_TOTAL_MISMATCH" if "item_total" in parts else "ITEM_TOTAL_REQUIRED")
    return total


def approve(ledger: Ledger, order_id: str, funding: str) -> Record:
    """Moves no money. Until the order is authorized, the shopper can come back and choose other funding."""
    try:
        order = ledger.get(ORDER, order_id)
    except PayPalError:
        raise SessionExpiredError("There is no such payment, or it has lapsed.") from None
    if funding not in FUNDINGS:
        raise UnusableCardError("Choose one of the ways to pay that are listed.")
    if order["status"] != "COMPLETED":
        ledger.change(order, status="APPROVED", funding=funding, updated=ledger.now)
        views.announce(ledger, "CHECKOUT.ORDER.APPROVED", order)
    return order


def authorize(ledger: Ledger, order: Record) -> Record:
    if order["status"] != "APPROVED":
        raise PayPalError("ORDER_ALREADY_AUTHORIZED" if order["status"] == "COMPLETED" else "ORDER_NOT_APPROVED")
    if funding_of(order).declined:
        raise PayPalError("INSTRUMENT_DECLINED")
    ledger.update(order, "COMPLETED")
    payments.authorize(ledger, order)
    return order
