"""Fills in the storefront's forms over plain HTTP, sending what a browser would."""

import html
import re
from html.parser import HTMLParser

from tests.support.market import ADDRESS

EMAIL, PASSWORD = "shopper@example.com", " correct horse "


def address_fields(prefix, **changes):
    return {f"{prefix}.{part}": value for part, value in (ADDRESS | changes).items()}


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


class Forms(HTMLParser):
    """Each POST form of a page, as its action and the values it would send untouched."""

    def __init__(self, page):
        super().__init__()
        self.found, self._values, self._select = [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._values = {}
            if given.get("method") == "post":
                self.found.append((given["action"], self._values))
        elif tag == "input" and (given.get("type") not in ("radio", "checkbox") or "checked" in given):
            self._values[given["name"]] = given.get("value", "on" if "checked" in given else "")
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and ("selected" in given or self._select not in self._values):
            self._values[self._select] = given.get("value", "")


class Visitor:
    def __init__(self, client, site):
        self.client, self.site, self.page = client, site, None

    def open(self, path):
        self.page = self.client.get(self.site + path, follow_redirects=True)
        return self.page

    @property
    def text(self):
        return text_of(self.page)

    @property
    def path(self):
        return str(self.page.url).removeprefix(self.site)

    @property
    def notice(self):
        """The tone and words of the message at the top of the page."""
        found = re.search(r'<p class="notice (\w+)" role="\w+">(.*?)</p>', self.page.text)
        return found and (found[1], html.unescape(found[2]))

    @property
    def badges(self):
        return re.findall(r'<span class="badge[^"]*">([^<]*)</span>', self.page.text)

    def form(self, action):
        """The address and values of the page's first form whose action contains this."""
        found = [(target, values) for target, values in Forms(self.page.text).found if action in target]
        assert found, f"no form for {action} in: {self.text}"
        return self.page.url.join(found[0][0]), found[0][1]

    def submit(self, action, values=(), **more):
        target, usual = self.form(action)
        self.page = self.client.post(target, data=usual | dict(values) | more, follow_redirects=True)
        return self.page

    def button(self, text):
        """What the page's first button with this text adds to its form."""
        found = re.search(rf'<button [^>]*name="([^"]*)" value="([^"]*)"[^>]*>{re.escape(text)}', self.page.text)
        assert found, f"no button {text} in: {self.text}"
        return {found[1]: html.unescape(found[2])}

    def set_quantity(self, quantity, values=()):
        """Of the cart's first line."""
        name = next(name for name in self.form("/cart")[1] if name.startswith("quantity."))
        return self.submit("/cart", {name: quantity} | dict(values))

    def add(self, product, quantity=1):
        self.open(f"/products/{product.slug}")
        return self.submit("/products/", quantity=quantity)

    def reach_review(self, **details):
        self.open("/checkout")
        self.submit("/checkout", address_fields("shipping") | {"email": EMAIL} | details)
        return self.submit("/checkout/delivery")

    def register(self, email=EMAIL):
        self.open("/account/register")
        return self.submit("/account/register", email=email, password=PASSWORD)

    def sign_in(self, password=PASSWORD, **more):
        self.open("/account/sign-in")
        return self.submit("/account/sign-in", email=EMAIL, password=password, **more)


def emailed_link(shop, path):
    shop.jobs.run_due()
    return next(found[0] for mail in shop.mail.list().items if (found := re.search(rf"{path}\?\S+", mail.text)))
