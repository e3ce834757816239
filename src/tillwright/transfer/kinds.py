"""What can be imported and exported. Light enough for the command line to load before it parses."""

from typing import Literal

ImportKind = Literal["products", "stock", "tax-rates", "customers", "gift-cards"]
ExportKind = Literal[
    "products", "stock", "orders", "edits", "customers", "payments", "tax", "gift-cards", "gift-card-ledger"
]
Period = Literal["day", "month", "quarter", "year"]
