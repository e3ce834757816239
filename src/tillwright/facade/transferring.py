"""Files in and out, and personal data."""

from tillwright.facade.binding import Group, UseCase
from tillwright.transfer.exports import export_csv
from tillwright.transfer.imports import customers, gift_cards, products, stock, tax_rates
from tillwright.transfer.privacy import erasure, holdings


class Imports(Group):
    products = UseCase(products.import_products, check=False)
    stock = UseCase(stock.import_stock, check=False)
    tax_rates = UseCase(tax_rates.import_tax_rates, check=False)
    customers = UseCase(customers.import_customers, check=False)
    gift_cards = UseCase(gift_cards.import_gift_cards, check=False)


class Exports(Group):
    csv = UseCase(export_csv, check=False)


class Privacy(Group):
    export = UseCase(holdings.export)
    erase = UseCase(erasure.erase)
