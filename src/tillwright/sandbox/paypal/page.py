"""The hosted page, where a shopper approves an order."""

from string import punctuation
from urllib.parse import quote, urlencode, urlsplit

from tillwright.sandbox import pages
from tillwright.sandbox.account import Account
from tillwright.sandbox.errors import PaymentError
from tillwright.sandbox.ledger import Record
from tillwright.sandbox.paypal import orders, views
from tillwright.sandbox.paypal.errors import PayPalError
from tillwright.sandbox.paypal.fundings import FUNDINGS, GOOD_FUNDING
from tillwright.sandbox.paypal.ledger import ORDER, Ledger
from tillwright.sandbox.wire import Reply, Request, fields

PATH = "/checkoutnow"


def answer(account: Account[Ledger], request: Request) -> Reply:
    if request.method not in ("GET", "HEAD", "POST"):
        return pages.NOT_ALLOWED
    form = fields(request.form)
    try:
        order = account.read(lambda ledger: ledger.get(ORDER, form.get("token", "")))
    except PayPalError:
        return pages.render("paypal.html", 404)
    if request.method != "POST":
        return _render(200, order)
    if form.get("action") == "cancel":
        return pages.redirect(_back(order, "cancel_url"))
    if form.get("action") != "approve":
        return _render(422, order, "The action must be approve or cancel.")
    try:
        account.write(lambda ledger: orders.approve(ledger, order.id, form.get("funding", GOOD_FUNDING)))
    except PaymentError as problem:
        return _render(422, order, str(problem))
    return pages.redirect(_return_url(order))


def _render(status: int, order: Record, problem: str | None = None) -> Reply:
    view = {"status": order["status"], "unit": order["unit"], "return_url": _return_url(order)}
    return pages.render("paypal.html", status, problem=problem, fundings=FUNDINGS, **view)


def _return_url(order: Record) -> str:
    return _back(order, "return_url", PayerID=views.PAYER_ID)


def _back(order: Record, which: str, **more: str) -> str:
    url = urlsplit(quote(order[which], safe=punctuation))
    added = urlencode({"token": order.id, **more})
    return str(url._replace(query=f"{url.query}&{added}" if url.query else added).geturl())
