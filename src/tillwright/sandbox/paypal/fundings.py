"""What a test shopper can pay with, in the place of test cards."""

from dataclasses import dataclass
from types import MappingProxyType

from tillwright.sandbox.ledger import Record

SETTLES_IN = 180
GOOD_FUNDING = "balance"


@dataclass(frozen=True, slots=True)
class Funding:
    outcome: str
    # Each is the status that it is made with, and then the one that it has after `SETTLES_IN`.
    authorization: tuple[str, ...] = ("CREATED",)
    capture: tuple[str, ...] = ("COMPLETED",)
    refund: tuple[str, ...] = ("COMPLETED",)
    declined: bool = False
    disputed: bool = False
    spent_after_honor: bool = False


FUNDINGS = MappingProxyType(
    {
        GOOD_FUNDING: Funding("Succeeds"),
        "declined": Funding("Is declined, and another can be chosen", declined=True),
        "denied": Funding("Is denied, which ends the checkout", authorization=("DENIED",)),
        "review": Funding("Is reviewed for 3 minutes, then authorized", authorization=("PENDING", "CREATED")),
        "review_fail": Funding("Is reviewed for 3 minutes, then denied", authorization=("PENDING", "DENIED")),
        "slow_capture": Funding("Its capture is pending for 3 minutes", capture=("PENDING", "COMPLETED")),
        "capture_fail": Funding("Its capture is pending for 3 minutes, then declined", capture=("PENDING", "DECLINED")),
        "spent": Funding("Cannot be captured after 3 days", spent_after_honor=True),
        "slow_refund": Funding("Its refunds are pending for 3 minutes", refund=("PENDING", "COMPLETED")),
        "refund_fail": Funding("Its refunds are pending for 3 minutes, then fail", refund=("PENDING", "FAILED")),
        "disputed": Funding("Is disputed as soon as it is captured", disputed=True),
    }
)


def funding_of(order: Record) -> Funding:
    return FUNDINGS[order["funding"]]
