"""The same work through the admin API and the command line."""

import json

from click.testing import CliRunner

from tests.transfer.sheets import PLAIN, SHOPIFY, products_of
from tillwright.cli import main


def test_api(admin, http, shop):
    preview = admin.post("/imports/products?dry_run=true", content=SHOPIFY).json()
    assert (preview["created"], preview["dry_run"], preview["findings"][0]["row"]) == (2, True, 3)
    assert admin.post("/imports/products?dryrun=true", content=SHOPIFY).status_code == 422
    assert products_of(shop) == []
    larger_than_other_bodies = PLAIN + (" " * 2**19 + "\n") * 5
    assert admin.post("/imports/products", content=larger_than_other_bodies).json()["created"] == 2
    wrong = admin.post("/imports/tax-rates", content="country,percent\nGB,lots\n")
    assert (wrong.status_code, wrong.json()["findings"][0]["column"]) == (422, "percent")
    export = admin.get("/exports/products")
    assert (export.headers["content-type"], export.content) == (
        "text/csv; charset=utf-8",
        b"".join(shop.exports.csv("products")),
    )
    assert [admin.get(path).status_code for path in ("/exports/secrets", "/exports/orders?since=x")] == [404, 422]
    admin.post("/imports/customers", content="email\none@example.com\n")
    person = {"email": "one@example.com"}
    assert admin.post("/privacy/export", json=person).json()["account"]["email"] == person["email"]

    reader = {"Authorization": f"Bearer {shop.keys.create('reader', scope='read').key}"}
    assert admin.get("/exports/orders", headers=reader).status_code == 403
    assert admin.post("/imports/products", content=PLAIN, headers=reader).status_code == 403
    assert admin.post("/privacy/erase", json=person, headers=reader).status_code == 403
    assert http.get("/api/admin/exports/customers").status_code == 401
    assert admin.post("/privacy/erase", json=person).json()["account"] is True
    assert "/api/admin/imports/{kind}" in http.get("/openapi.json").json()["paths"]


def test_command_line(shop, database_url, tmp_path):
    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, env={"TILLWRIGHT_DATABASE_URL": database_url})

    file = tmp_path / "products.csv"
    file.write_text(SHOPIFY, encoding="utf-8")
    assert "2 created, 0 updated, 0 unchanged. Dry run" in run("import", "products", file, "--dry-run").stdout
    assert "Row 6, Variant SKU: It has no SKU" in run("import", "products", file).stdout
    assert [(event.type, event.actor) for event in shop.events.activity().items] == [
        ("import.finished", "command line")
    ]
    assert "Variants moved to reduced: 3." in run("tax-class", "reduced", "--collection", "t-shirts").stdout
    assert run("export", "products", "-o", file).exit_code == 0
    assert file.read_bytes() == run("export", "products").stdout_bytes
    assert "0 created, 0 updated, 2 unchanged" in run("import", "products", file).stdout
    file.write_text("sku,stock\nTEE,many\n007,few\n")
    refused = run("import", "stock", file)
    assert (refused.exit_code, refused.stderr.count("is not a number")) == (1, 2)
    shop.customers.create({"email": "one@example.com"})
    assert run("privacy", "erase", "one@example.com", input="n\n").exit_code == 1
    assert json.loads(run("privacy", "export", "one@example.com").stdout)["email"] == "one@example.com"
    assert run("privacy", "erase", "one@example.com", "--yes").exit_code == 0
    assert shop.customers.list().items == []
