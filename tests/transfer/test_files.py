"""Files as people save them give the same catalog, or a message that names the cause."""

import io
import re
import zipfile
from datetime import UTC, datetime

import pytest

from tests.transfer.sheets import PLAIN, SHOPIFY, WOOCOMMERCE, as_csv, as_xlsx, catalog_of, refusal, rows_of
from tillwright.transfer.imports import files, limits


def each_number(rows, change):
    return [[change(cell) if re.fullmatch(r"\d+\.\d+", cell) else cell for cell in row] for row in rows]


SAVED = {
    "byte-order mark": lambda rows: b"\xef\xbb\xbf" + as_csv(rows),
    "semicolons": lambda rows: as_csv(each_number(rows, lambda cell: cell.replace(".", ",")), ";"),
    "tabs": lambda rows: as_csv(rows, "\t"),
    "shouted headers": lambda rows: as_csv([[f" {cell.upper()} " for cell in rows[0]], *rows[1:]]),
    "title and empty rows": lambda rows: as_csv([["Our range; spring"], [], rows[0], [""] * 3, *rows[1:], []]),
    "workbook": lambda rows: as_xlsx([["Our range"], *each_number(rows, float)]),
}


@pytest.mark.parametrize("text", [SHOPIFY, WOOCOMMERCE, PLAIN], ids=["shopify", "woocommerce", "plain"])
def test_saved_another_way(shop, other_shop, text):
    shop.imports.products(text.encode())
    other_shop.imports.products(SAVED["workbook"](rows_of(text)))
    assert catalog_of(other_shop) == catalog_of(shop)
    for name, save in SAVED.items():
        summary = shop.imports.products(save(rows_of(text)))
        assert (summary.created, summary.updated, summary.unchanged) == (0, 0, len(catalog_of(shop))), name


@pytest.mark.parametrize(
    ("cells", "prices"),
    [
        (["£1,250.00", "12.5 GBP"], [125000, 1250]),
        (["1.250", "12,50"], [125000, 1250]),
        (["1,250", "12.50"], [125000, 1250]),
        (["1 250,5", "12,500"], [125050, 1250]),
    ],
)
def test_a_files_clear_numbers_settle_its_unclear_ones(shop, cells, prices):
    shop.imports.products(as_csv([["sku", "title", "price"], *([n, "Item", c] for n, c in enumerate(cells))], ";"))
    assert [variant.prices["GBP"] for variant in shop.skus.list().items] == prices


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sku;title;price\nA;Mug;1,250\n", "Row 2, price: '1,250' is ambiguous. Write it as 1250 or as"),
        ("sku;title;price\nA;Mug;1,250\nB;Jug;1,5\nC;Cup;1.5\n", "'1,250' is ambiguous"),
        ("sku,title,price,sale price,sale ends\nA,Mug,2,1,01/02/2030\n", "sale ends: '01/02/2030' is ambiguous"),
        (PLAIN.encode("cp1252"), 'not UTF-8. Save it from your spreadsheet as "CSV UTF-8"'),
        (PLAIN.encode("utf-16"), "not UTF-8"),
        (
            "Typ,Artikelnummer,Regulärer Preis\nsimple,A,1\n",
            "not recognized (Typ, Artikelnummer, Regulärer Preis). Use",
        ),
        ("sku,title,price,Price\nA,Mug,1,2\n", "'price' and 'Price' mean the same"),
        ("sku,title\nA,Mug\n", "needs a price column"),
        ("sku,title,price\n", "no rows below its header"),
        ("sku,title,Price ($)\nA,Mug,1\n", "'Price ($)' is not in GBP"),
        ("sku,title,location,on hand\nA,Mug,depot,1\n", "Import it as stock"),
        ("", "The file is empty"),
        (b"PK\x03\x04 and no more", "not an xlsx workbook"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(shop, content, message):
    assert message in refusal(shop.imports.products, content)[0]


def test_a_workbooks_own_numbers_and_dates(shop):
    header = ["sku", "title", "price", "weight (kg)", "sale price", "sale ends"]
    row = [123, 1984, 0.1 + 0.2, 1.234, "0,20", datetime(2030, 2, 1, tzinfo=UTC).date()]
    shop.imports.products(as_xlsx([header, row], {"A2": "00000"}))
    mug = shop.skus.get("00123")
    assert (mug.prices, mug.weight_grams, mug.sale.ends_at) == ({"GBP": 30}, 1234, datetime(2030, 2, 2, tzinfo=UTC))
    shop.imports.products(as_xlsx([["sku", "Price (EUR)", "option1 name", "option1 value"], ["00123", 2, "Size", 9.5]]))
    mug = shop.skus.get("00123")
    assert (mug.title, mug.options, mug.prices) == ("1984", {"Size": "9.5"}, {"GBP": 30, "EUR": 200})
    shop.imports.tax_rates(as_xlsx([["country", "rate"], ["GB", 0.2]], {"B2": "0%"}))
    assert shop.tax_rates.list().items[0].percent == "20"


def test_limits(shop, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert "more than 2 rows" in refusal(shop.imports.products, PLAIN)[0]
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 2**20)
    archive = io.BytesIO(as_xlsx(rows_of(PLAIN)))
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/padding.xml", " " * 2**20)
    assert "unpacks to more than 1 MB" in refusal(shop.imports.products, archive.getvalue())[0]
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    assert "larger than 1 MB" in refusal(shop.imports.products, PLAIN + " " * 2**20)[0]
