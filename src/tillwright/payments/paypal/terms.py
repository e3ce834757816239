"""How long PayPal keeps things."""

from datetime import timedelta

# An authorization can be captured for 29 days, but the money is kept for the shop for only these.
HONOR_PERIOD = timedelta(days=3)
EVENTS_KEPT = timedelta(days=30)
