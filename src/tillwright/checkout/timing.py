"""Every time limit of a checkout, derived from one payment window."""

from datetime import timedelta

PAYMENT_WINDOW = timedelta(minutes=30)

# A provider may refuse a session shorter than the window by its own clock, when the request arrives.
SESSION_MARGIN = PAYMENT_WINDOW / 10
SESSION = PAYMENT_WINDOW + SESSION_MARGIN
# A payment made in the session's last second finds its stock still held.
HOLD = SESSION + PAYMENT_WINDOW / 6
# While its provider cannot say whether it was paid, an expired hold is kept this much longer.
UNREACHABLE_GRACE = PAYMENT_WINDOW * 4
RECHECK = PAYMENT_WINDOW / 30
# Then staff are told, with days left of any authorization it has.
UNCONFIRMED_TOO_LONG = timedelta(days=1)

COOLDOWN = PAYMENT_WINDOW / 15
ATTEMPT_WINDOW = PAYMENT_WINDOW * 2
QUICK_ATTEMPTS = 5  # unpaid, for one cart in that window; each further one waits out the cooldown
MAX_OPEN_PER_CLIENT = 10

# How long a repeated request waits for the first one's session.
SESSION_WAIT = SESSION_MARGIN / 3

WEBHOOK_RETRIES = timedelta(days=3)
IDEMPOTENCY_KEYS_KEPT = timedelta(days=31)  # events can be resent by hand for 30
UNPAID_KEPT = timedelta(days=1)

# For this long, a checkout gives a key to its order without its customer's session.
KEY_SHOWN = PAYMENT_WINDOW * 2
