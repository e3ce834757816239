"""The stand-in for Stripe, which the official SDK can talk to."""
