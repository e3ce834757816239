"""Workbooks as other programs write them, and small files that would unpack to very large ones."""

import io
import zipfile
from datetime import UTC, datetime

import pytest

from tests.transfer.sheets import PLAIN, refusal
from tillwright.transfer.imports import limits

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def row(*texts, more=""):
    return "<row>" + "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts) + f"{more}</row>"


HEADER = row("sku", "title", "price")


def links(**targets):
    listed = (f'<Relationship Id="{kind}" Type="{KINDS}/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f"<Relationships>{''.join(listed)}</Relationships>"


def workbook(rows, texts="", styles="", properties="", prolog=""):
    sheets = '<x:sheet name="Old" state="hidden" r:id="styles"/><x:sheet name="Goods" r:id="worksheet"/>'
    parts = {
        "_rels/.rels": links(officeDocument="xl/book.xml"),
        "xl/_rels/book.xml.rels": links(worksheet="/xl/goods.xml", sharedStrings="texts.xml", styles="../styles.xml"),
        "xl/book.xml": f'<x:workbook xmlns:x="{MAIN}" xmlns:r="{KINDS}">{properties}<x:sheets>{sheets}</x:sheets>'
        "</x:workbook>",
        "xl/goods.xml": f'{prolog}<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>',
        "xl/texts.xml": f'<sst xmlns="{MAIN}">{texts}</sst>',
        "styles.xml": f'<styleSheet xmlns="{MAIN}">{styles}</styleSheet>',
    }
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return saved.getvalue()


def test_shared_text_formulas_gaps_and_dates_from_1904_are_read(shop):
    header = row("sku", "title", "vendor", "price", "sale price", "sale starts", "backorder")
    cells = (
        '<c r="A7" t="str"><f>UPPER("mug")</f><v>MUG</v></c><c r="B7" t="s"><v>1</v></c>'
        '<c r="D7"><f>5*2.5</f><v>12.5</v></c><c><v>1E1</v></c><c s="1"><v>46022</v></c><c t="b"><v>1</v></c>'
    )
    texts = '<si><t/></si><si><r><t xml:space="preserve">Tea </t></r><r><t>&amp; mug</t></r><rPh><t>ti</t></rPh></si>'
    styles = '<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/></cellXfs>'
    shop.imports.products(workbook(f'{header}<row r="7">{cells}</row>', texts, styles, '<x:workbookPr date1904="1"/>'))
    mug = shop.skus.get("MUG")
    assert (mug.title, mug.prices, mug.sale.prices, mug.backorder) == ("Tea & mug", {"GBP": 1250}, {"GBP": 1000}, True)
    assert mug.sale.starts_at == datetime(2030, 1, 1, tzinfo=UTC)


def test_formatting_may_reach_a_spreadsheets_last_row_and_column(shop):
    formatted = row("MUG", "Mug", "2", more='<c s="1"/>' * 16_381) + '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    assert shop.imports.products(workbook(HEADER + formatted)).created == 1


OVERSIZED = {
    "200 times its size": lambda: workbook(HEADER + row(more="<c/>" * 3_000_000)),
    "Row 2: The file has more than 2,000 columns": lambda: workbook(HEADER + row(more="<c/>" * 1_000_000)),
    "more than 2,000 columns": lambda: workbook(HEADER + '<row><c r="ZZZ2"><v>1</v></c></row>'),
    "more than 300,000 rows": lambda: workbook(HEADER + '<row r="4000000000"/>'),
    "more than 200,000 styles": lambda: workbook(HEADER, styles=f"<cellXfs>{'<xf/>' * 200_001}</cellXfs>"),
    "more than 1,048,576 characters": lambda: workbook(HEADER, texts=f"<si><t>{'a' * 2**21}</t></si>"),
    "Row 4: The row has more than 4,194,304 characters": lambda: PLAIN + "," * 5_000_000,
    "The row has more than 4,194,304 characters": lambda: PLAIN + ("," * 1_000 + '"\n"') * 5_000,
}


@pytest.mark.parametrize("message", OVERSIZED)
def test_an_oversized_file_is_refused_by_its_limit(shop, message):
    assert message in refusal(shop.imports.products, OVERSIZED[message]())[0]


def test_shared_texts_count_each_time_they_are_used(shop, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 2**20)
    rows = "".join(row(n, "Mug", "2", more='<c t="s"><v>0</v></c>') for n in range(40))
    content = workbook(row("sku", "title", "price", "description") + rows, f"<si><t>{'a' * 30_000}</t></si>")
    assert "unpacks to more than 1 MB" in refusal(shop.imports.products, content)[0]
    monkeypatch.setattr(limits, "MAX_SHARED_TEXTS", 2)
    assert "more than 2 texts" in refusal(shop.imports.products, workbook(HEADER, "<si/>" * 3))[0]


DAMAGED = {
    "entities": lambda: workbook(HEADER + row("A", "&a;", "1"), prolog='<!DOCTYPE worksheet [<!ENTITY a "Mug">]>'),
    "nesting": lambda: workbook(HEADER + "<a>" * 200 + "</a>" * 200),
    "endless tag": lambda: workbook(HEADER + f'<row a="{"a" * 2**21}"/>'),
    "missing text": lambda: workbook(HEADER + '<row><c t="s"><v>9</v></c></row>'),
    "cut short": lambda: workbook(HEADER + "<row><c>"),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_workbook_is_refused(shop, damage):
    assert "The workbook is damaged" in refusal(shop.imports.products, DAMAGED[damage]())[0]
