"""The rate table, which is the default tax provider."""

from tillwright.tax.classes import TaxClass, add_class, class_for_rate, list_classes
from tillwright.tax.lookup import RateTable, rate_table
from tillwright.tax.rates import (
    NewTaxRate,
    TaxRate,
    all_rates,
    create,
    delete,
    get,
    list_rates,
    repeated,
    row_of,
    scope,
    tax_rates,
    tidy,
    update,
)

__all__ = [
    "NewTaxRate",
    "RateTable",
    "TaxClass",
    "TaxRate",
    "add_class",
    "all_rates",
    "class_for_rate",
    "create",
    "delete",
    "get",
    "list_classes",
    "list_rates",
    "rate_table",
    "repeated",
    "row_of",
    "scope",
    "tax_rates",
    "tidy",
    "update",
]
