"""The request bodies that the stand-in takes. A field that it does not simulate is refused."""

from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.money import Money

T = TypeVar("T")
Short = Annotated[str, Meta(min_length=1, max_length=127)]
Long = Annotated[str, Meta(max_length=300)]
Url = Annotated[str, Meta(pattern=r"^https?://\S+\Z")]


class Body(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Item(Body):
    name: Short
    unit_amount: Money
    quantity: Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,9}\Z")]


class Amount(Money, omit_defaults=True):
    breakdown: dict[Literal["item_total", "shipping", "tax_total", "discount"], Money] = {}


class Address(Body):
    country_code: Annotated[str, Meta(pattern=r"^([A-Z]{2}|C2)\Z")]
    address_line_1: Long = ""
    address_line_2: Long = ""
    admin_area_2: Annotated[str, Meta(max_length=120)] = ""
    admin_area_1: Long = ""
    postal_code: Annotated[str, Meta(max_length=60)] = ""


class Shipping(Body):
    name: dict[Literal["full_name"], Long]
    address: Address


class PurchaseUnit(Body):
    amount: Amount
    description: Short | None = None
    custom_id: Short | None = None
    invoice_id: Short | None = None
    items: list[Item] = []
    shipping: Shipping | None = None


class Experience(Body):
    return_url: Url
    cancel_url: Url
    shipping_preference: Literal["GET_FROM_FILE", "NO_SHIPPING", "SET_PROVIDED_ADDRESS"] = "GET_FROM_FILE"
    user_action: Literal["CONTINUE", "PAY_NOW"] = "CONTINUE"
    payment_method_preference: Literal["UNRESTRICTED", "IMMEDIATE_PAYMENT_REQUIRED"] = "UNRESTRICTED"


class Wallet(Body):
    experience_context: Experience


class Source(Body):
    paypal: Wallet


class NewOrder(Body):
    intent: Literal["AUTHORIZE"]
    purchase_units: Annotated[list[PurchaseUnit], Meta(min_length=1, max_length=1)]
    payment_source: Source


class NewCapture(Body):
    amount: Money | None = None
    final_capture: bool = False


class NewRefund(Body):
    amount: Money | None = None
    custom_id: Short | None = None
    invoice_id: Short | None = None


class Verification(Body):
    auth_algo: str
    cert_url: str
    transmission_id: str
    transmission_sig: str
    transmission_time: str
    webhook_id: str
    webhook_event: Raw


def decode(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body or b"{}", type=shape)
    except msgspec.ValidationError as error:
        issue = "MISSING_REQUIRED_PARAMETER" if "missing required" in str(error) else "INVALID_PARAMETER_SYNTAX"
        raise PayPalError(issue, 400, str(error)) from None
    except ValueError:
        raise PayPalError("MALFORMED_REQUEST_JSON", 400) from None
