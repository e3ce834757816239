"""Where money goes back to, and what staff are told of it before they confirm and afterward."""

from collections import Counter
from collections.abc import Sequence

from tillwright.after_sale.refund import Preview
from tillwright.after_sale.views import FullOrder, Payout, Refund
from tillwright.billing import refunds
from tillwright.orders.balance import Balance
from tillwright.orders.history import History
from tillwright.orders.records import CreditedUnits, CreditLine
from tillwright.values.custom_skus import shown_sku
from tillwright.values.ids import is_newer
from tillwright.web.admin import gift_cards, wording
from tillwright.web.admin.blocks import Card, Link
from tillwright.web.admin.fields import Field, choice
from tillwright.web.admin.forms import Values
from tillwright.web.admin.office import Office
from tillwright.web.admin.order_forms import page_of
from tillwright.web.admin.order_units import contents, history_of, line_name
from tillwright.web.admin.submissions import Done

_STORE_CREDIT = "store_credit"


def destination_choice(office: Office, order: FullOrder, history: History) -> list[Field]:
    """Before any money is taken there is none to send anywhere."""
    rooms = [(payment, room) for payment in order.payments if (room := history.balance.room(payment))]
    if not (rooms or "to" in (office.typed or ())):
        return []
    choices = {"": "The way it was paid"}
    for payment, room in rooms if len(rooms) > 1 else ():
        name = tender(office, payment.method, payment.card_id).text
        choices[payment.id] = f"{name}, up to {office.money(room, order.currency)} ({office.when(payment.created_at)})"
    hint = "The usual way is to gift cards first, then to the newest payment" if len(rooms) > 1 else ""
    return [choice("to", "Pay back to", choices | {_STORE_CREDIT: "Store credit"}, hint)]


def destination(values: Values) -> Values:
    """That choice, as use cases take it."""
    to = values.get("to")
    return {"to": to} if to == _STORE_CREDIT else {"payment_id": to} if to else {}


def tender(office: Office, method: str, card_id: str | None) -> Link:
    return gift_cards.link_to(office.shop.gift_cards.get(card_id)) if card_id else Link(office.provider(method), None)


def preview_card(office: Office, order: FullOrder, preview: Preview, to: str | None = None) -> Card:
    sums = {credited_units(office, order, line): line.amount for line in preview.lines}
    others = {
        "Shipping": preview.shipping,
        "Goodwill": preview.goodwill,
        "Overpayment": preview.amount - preview.credited,
    }
    sums |= {name: value for name, value in others.items() if value}
    facts = {name: office.money(value, order.currency) for name, value in sums.items()}
    if preview.paid_out:
        title, *text = forecast(office, order, preview.paid_out, preview.held, to)
    else:
        less = office.money(preview.amount, order.currency)
        title, text = f"The shopper will be charged {less} less" if preview.amount else "No money goes back", []
    if any(each.card_id for line in preview.lines for each in line.units):
        text.append("Only what is left on a gift card is paid back, and it is taken off the card.")
    if preview.cancels:
        text.append(f"These will not be sent:\n{contents(office, order, preview.cancels)}")
    return Card(title, "\n".join(text), facts, tone="danger" if preview.held else "primary")


def forecast(office: Office, order: FullOrder, paid_out: int, held: bool, to: str | None = None) -> list[str]:
    """A heading for money that would go back, and then where each part would go if that needs saying."""
    total = office.money(paid_out, order.currency)
    if held and any(dispute.state == "open" for dispute in order.disputes):
        return [f"{total} is held until the dispute is decided"]
    if held:
        return [f"{total} cannot go back the way it was paid, as a dispute was lost"]
    if to == _STORE_CREDIT:
        return [f"{total} is given to the shopper as store credit"]
    parts = _shared_out(history_of(office, order).balance, paid_out, to)
    if (by_hand := _by_hand(office, parts)) == paid_out:
        return [f"You must pay {total} back yourself, as you took the payment"]
    yours = f", of which you must pay {office.money(by_hand, order.currency)} yourself" if by_hand else ""
    return [f"{total} goes back to the shopper{yours}", *(paid_to(office, order, parts) if order.payments[1:] else ())]


def paid_to(office: Office, order: FullOrder, payouts: Sequence[Payout]) -> list[str]:
    def where(payout: Payout) -> str:
        name = tender(office, payout.method, payout.card_id).text
        if _by_hand(office, [payout]):
            return "by you"
        return f"to {name[0].lower()}{name[1:]}" if payout.card_id else f"through {name}"

    return [f"{office.money(payout.amount, order.currency)} {where(payout)}" for payout in payouts]


def credited_units(office: Office, order: FullOrder, line: CreditLine) -> str:
    def named(sku: str, quantity: int) -> str:
        return f"{quantity} × {line_name(office, order, sku, line.line)} ({shown_sku(sku) or 'custom line'})"

    def which(each: CreditedUnits) -> str:
        if each.card_id:
            return f"{tender(office, '', each.card_id).text}, with {office.money(each.voided, order.currency)} left"
        return f"{named(each.sku, each.quantity)}, {wording.WHEREABOUTS[each.where].lower()}"

    return "; ".join(map(which, line.units)) or named(line.sku, line.quantity)


def outcome(office: Office, order_id: str, refund_id: str | None, lead: str = "") -> Done:
    order, path = office.shop.orders.get(order_id), page_of(order_id)
    refund = next((refund for refund in order.refunds if refund.id == refund_id), None)
    if refund is None or not refund.paid_out:
        return Done(path, f"{lead}No money had to go back.")
    total = office.money(refund.paid_out, order.currency)
    if refund.state == "failed":
        return Done(path, f"{lead}The refund of {total} failed and is still owed.", tone="bad")
    if refund.held:
        return Done(path, f"{lead}The refund of {total} is held until the dispute is decided.", tone="caution")
    if by_hand := _by_hand(office, refund.paid_to):
        part = "it" if by_hand == refund.paid_out else f"{office.money(by_hand, order.currency)} of it"
        return Done(
            path, f"{lead}Recorded a refund of {total}. Pay {part} back to the shopper yourself.", tone="caution"
        )
    if refund.state != "succeeded":
        return Done(path, f"{lead}The refund of {total} is on its way.")
    if {payout.method for payout in refund.paid_to} == {_STORE_CREDIT}:
        return Done(path, f"{lead}Gave {total} as store credit.")
    where = f": {', '.join(paid_to(office, order, refund.paid_to))}" if order.payments[1:] else ""
    return Done(path, f"{lead}Refunded {total}{where}.")


def pays_earlier_refunds(history: History, refund: Refund) -> bool:
    """Whether one that credits nothing was made at the provider for refunds still owed, and not for an overpayment."""
    if refund.kind != "overpayment":
        return False
    then = Balance(
        as_placed=history.balance.as_placed,
        revisions=[each for each in history.revisions if is_newer(refund.id, each.id)],
        credit_notes=[each for each in history.credit_notes if is_newer(refund.id, each.id)],
        refunds=[each for each in history.refunds if is_newer(refund.id, each.id)],
        payments=history.payments,
        operations=[each for each in history.operations if is_newer(refund.id, each.id)],
        disputes=(),
    )
    return then.overpaid < refund.paid_out and any(map(then.unpaid, then.refunds))


def _shared_out(balance: Balance, amount: int, chosen: str | None) -> list[Payout]:
    parts: Counter[tuple[str, str | None]] = Counter()
    for payment in refunds.in_turn(balance, chosen):
        parts[payment.method, payment.card_id] += min(amount - parts.total(), balance.room(payment))
    return [Payout(*to, part) for to, part in parts.items() if part]


def _by_hand(office: Office, payouts: Sequence[Payout]) -> int:
    providers = ((office.shop.ctx.providers.get(payout.method), payout.amount) for payout in payouts)
    return sum(amount for provider, amount in providers if provider and not provider.capabilities.payment_page)
