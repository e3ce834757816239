"""Stripe's rules for amounts, in its own units."""

from types import MappingProxyType

from tillwright.sandbox.stripe.errors import ParameterError


def _codes(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_USUAL_DIGITS = 8
_DIGITS = MappingProxyType({"cop": 10, "idr": 12, "inr": 9})
_ZERO_DECIMAL = _codes("bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf")
_THREE_DECIMAL = _codes("bhd jod kwd omr tnd")
_WHOLE_HUNDREDS = _codes("isk ugx")
_TWO_DECIMAL = _codes(
    """aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bmd bnd bob brl bsd bwp byn bzd cad cdf chf
    cny cop crc cve czk dkk dop dzd egp etb eur fjd fkp gbp gel gip gmd gtq gyd hkd hnl htg huf idr ils inr
    jmd kes kgs khr kyd kzt lak lbp lkr lrd lsl mad mdl mkd mmk mnt mop mur mvr mwk mxn myr mzn nad ngn nio
    nok npr nzd pab pen pgk php pkr pln qar ron rsd rub sar sbd scr sek sgd shp sle sos srd std szl thb tjs
    top try ttd twd tzs uah usd uyu uzs wst xcd xcg yer zar zmw"""
)
SUPPORTED = _ZERO_DECIMAL | _THREE_DECIMAL | _WHOLE_HUNDREDS | _TWO_DECIMAL

_USUAL_MINIMUM = 50
_MINIMUMS = MappingProxyType(
    {
        "aed": 200,
        "bgn": 100,
        "czk": 1500,
        "dkk": 250,
        "gbp": 30,
        "hkd": 400,
        "huf": 17500,
        "mxn": 1000,
        "myr": 200,
        "nok": 300,
        "pln": 200,
        "ron": 200,
        "sek": 300,
        "thb": 1000,
    }
)


def display(amount: int, currency: str) -> str:
    decimals = 0 if currency in _ZERO_DECIMAL else 3 if currency in _THREE_DECIMAL else 2
    whole, fraction = divmod(amount, 10**decimals)
    figure = f"{whole:,}.{fraction:0{decimals}}" if decimals else f"{whole:,}"
    return f"{figure} {currency.upper()}"


def check_step(amount: int, currency: str, param: str) -> None:
    step = 100 if currency in _WHOLE_HUNDREDS else 10 if currency in _THREE_DECIMAL else 1
    if amount % step:
        raise ParameterError(f"Amounts in {currency.upper()} must be evenly divisible by {step}.", param=param)


def check_chargeable(amount: int, currency: str, param: str | None = None) -> None:
    minimum = _MINIMUMS.get(currency, _USUAL_MINIMUM)
    if amount < minimum:
        message = f"Amount must be at least {display(minimum, currency)}."
        raise ParameterError(message, code="amount_too_small", param=param)
    if amount > (maximum := 10 ** _DIGITS.get(currency, _USUAL_DIGITS) - 1):
        message = f"Amount must be no more than {display(maximum, currency)}."
        raise ParameterError(message, code="amount_too_large", param=param)
