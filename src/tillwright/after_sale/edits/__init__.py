"""Changing an order after it was placed. Each edit is a revision, with a credit note for what it removes."""
