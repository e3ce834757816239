"""Checks that a webhook is Stripe's, and of the kind that the shop reads."""

import json

from tillwright.errors import InvalidInput
from tillwright.payments.provider import Prompt
from tillwright.payments.stripe import reading
from tillwright.runtime.logs import log

_TOLERANCE_SECONDS = 300
_THIN = "That is a thin event. In Stripe's dashboard, replace this endpoint with one that sends snapshot events."


def read(body: bytes, signature: str, secret: str, shop: str) -> Prompt | None:
    import stripe

    try:
        stripe.WebhookSignature.verify_header(body, signature, secret, _TOLERANCE_SECONDS)
        event = json.loads(body)
        if event.get("object") == "v2.core.event":
            log.error("stripe.thin_event", cause=_THIN)  # the answer is seen only in Stripe's dashboard
            raise InvalidInput(_THIN, code="invalid_event")
        return reading.event_prompt(stripe.Event.construct_from(reading.only_what_is_read(event), None), shop)
    except stripe.SignatureVerificationError:
        raise InvalidInput("The Stripe signature is wrong or too old.", code="invalid_signature") from None
    except (ValueError, AttributeError, TypeError):
        raise InvalidInput("That is not a Stripe snapshot event.", code="invalid_event") from None
