"""The parameters that each operation takes. Anything else is refused."""

from tillwright.sandbox.stripe.shapes import (
    Shape,
    array,
    boolean,
    clearable,
    currency,
    delivery_country,
    email,
    fields,
    integer,
    metadata,
    one_of,
    only,
    text,
    time_range,
    url,
)

_EXPAND = array(text())
_OPTIONAL_TEXT = text(may_be_empty=True)
_OFF = fields("enabled", enabled=only(False))
_HELD = fields(capture_method=one_of("manual"))
# Besides cards. Stripe takes the option for each of these, whether or not the session offers it.
_HELD_ON_REQUEST = """affirm afterpay_clearpay alma amazon_pay billie cashapp kakao_pay klarna kr_card link mobilepay
    naver_pay payco paypal revolut_pay samsung_pay satispay scalapay sequra sunbit"""

_METHOD_TYPES = array(
    one_of(
        """acss_debit affirm afterpay_clearpay alipay alma amazon_pay au_becs_debit bacs_debit bancontact
        billie bizum blik boleto card cashapp crypto customer_balance eps fpx giropay grabpay ideal kakao_pay
        klarna konbini kr_card link mb_way mobilepay multibanco naver_pay nz_bank_account oxxo p24 pay_by_bank
        payco paynow paypal paypay payto pix promptpay revolut_pay samsung_pay satispay scalapay sepa_debit
        sequra sofort sunbit swish twint upi us_bank_account wechat_pay wero zip"""
    )
)
_LOCALE = one_of(
    """ar auto bg cs da de el en en-GB es es-419 et fi fil fr fr-CA he hi-IN hr hu id it ja ko lt lv ms mt nb
    nl pl pt pt-BR ro ru sk sl sv th tr vi zh zh-HK zh-TW"""
)
_LINE_ITEM = fields(
    "price_data",
    "quantity",
    adjustable_quantity=_OFF,
    metadata=metadata,
    quantity=integer(1, 999_999),
    price_data=fields(
        "currency",
        "product_data",
        "unit_amount",
        currency=currency,
        unit_amount=integer(),
        tax_behavior=one_of("exclusive inclusive unspecified"),
        product_data=fields("name", name=text(250), description=text(), images=array(url, 8), metadata=metadata),
    ),
)


def _shipping(*required_in_address: str) -> Shape:
    address = fields(
        *required_in_address,
        line1=text(),
        line2=_OPTIONAL_TEXT,
        city=_OPTIONAL_TEXT,
        state=_OPTIONAL_TEXT,
        postal_code=_OPTIONAL_TEXT,
        country=delivery_country,
    )
    return fields(
        "address",
        "name",
        address=address,
        name=text(),
        carrier=_OPTIONAL_TEXT,
        phone=_OPTIONAL_TEXT,
        tracking_number=_OPTIONAL_TEXT,
    )


CREATE_SESSION = fields(
    "line_items",
    "mode",
    "success_url",
    adaptive_pricing=fields(enabled=boolean),
    after_expiration=fields(recovery=_OFF),
    allow_promotion_codes=only(False),
    allowed_payment_method_types=_METHOD_TYPES,
    automatic_tax=_OFF,
    billing_address_collection=one_of("auto required"),
    cancel_url=url,
    client_reference_id=text(200),
    currency=currency,
    customer_creation=one_of("if_required"),
    customer_email=email,
    excluded_payment_method_types=_METHOD_TYPES,
    expand=_EXPAND,
    expires_at=integer(),
    invoice_creation=_OFF,
    line_items=array(_LINE_ITEM, 100),
    locale=_LOCALE,
    managed_payments=_OFF,
    metadata=metadata,
    mode=one_of("payment"),
    payment_intent_data=fields(
        capture_method=one_of("automatic automatic_async manual"),
        description=text(1000),
        metadata=metadata,
        receipt_email=email,
        shipping=_shipping("line1"),
        statement_descriptor_suffix=text(22),
        transfer_group=text(),
    ),
    payment_method_options=fields(
        card=fields(
            capture_method=one_of("manual"),
            request_multicapture=one_of("if_available never"),
            request_three_d_secure=one_of("automatic"),
        ),
        **dict.fromkeys(_HELD_ON_REQUEST.split(), _HELD),
    ),
    phone_number_collection=_OFF,
    submit_type=one_of("auto book donate pay"),
    success_url=url,
    ui_mode=one_of("hosted_page"),
)


def _paged(**filters: Shape) -> Shape:
    return fields(expand=_EXPAND, limit=integer(1, 100), starting_after=text(), ending_before=text(), **filters)


EXPAND_ONLY = fields(expand=_EXPAND)
LIST_LINE_ITEMS = _paged()
LIST_SESSIONS = _paged(created=time_range, payment_intent=text(), status=one_of("complete expired open"))
LIST_INTENTS = _paged(created=time_range)
LIST_BY_PAYMENT = _paged(created=time_range, payment_intent=text(), charge=text())
LIST_EVENTS = _paged(created=time_range, type=text(), types=array(text(), 20))
CAPTURE = fields(amount_to_capture=integer(1), expand=_EXPAND, final_capture=only(True), metadata=clearable(metadata))
UPDATE_INTENT = fields(
    description=clearable(text(1000)), expand=_EXPAND, metadata=clearable(metadata), shipping=clearable(_shipping())
)
CANCEL = fields(cancellation_reason=one_of("abandoned duplicate fraudulent requested_by_customer"), expand=_EXPAND)
CREATE_REFUND = fields(
    amount=integer(1),
    charge=text(),
    expand=_EXPAND,
    metadata=metadata,
    payment_intent=text(),
    reason=one_of("duplicate fraudulent requested_by_customer"),
)
