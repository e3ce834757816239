"""The Stripe stand-in's tables. Objects are stored as the JSON that the API returns."""

from tillwright.sandbox.tables import Tables

TABLES = Tables("sandbox")
metadata, objects, events = TABLES.metadata, TABLES.objects, TABLES.events
