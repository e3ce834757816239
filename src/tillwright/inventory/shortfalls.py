"""Tells staff when a location has less than its orders need, until that is put right."""

from tillwright import alerts
from tillwright.runtime.db import Tx


def report(tx: Tx, sku: str, location: str, what_happened: str) -> None:
    advice = "Count it again, receive or transfer stock, or cancel what cannot be sent."
    alerts.raise_alert(tx, "stock_short", _subject(sku, location), f"{what_happened} {advice}", again=True)


def clear(tx: Tx, sku: str, location: str) -> None:
    alerts.clear_subject(tx, _subject(sku, location))


def _subject(sku: str, location: str) -> str:
    return f"{sku} at {location}"
