"""Uses the back office as a browser without scripts would: reads a page's forms, fills them in and sends them."""

import html
import re
from html.parser import HTMLParser

PASSWORD = "correct horse"


class Page(HTMLParser):
    def __init__(self, reply):
        super().__init__()
        self.reply, self.status, self.forms, self.links = reply, reply.status_code, [], {}
        self._inside = self._attributes = self._select = None
        self._text = ""
        self.feed(reply.text)
        main = re.sub(r"(?s)<(style|nav|datalist|select).*?</\1>", "", reply.text)
        self.text = " ".join(html.unescape(re.sub(r"<[^>]+>", " ", main)).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({"action": given.get("action"), "fields": {}, "names": set(), "buttons": {}})
        elif tag in ("input", "select", "textarea") and "name" in given:
            self.forms[-1]["names"].add(given["name"])
        if tag == "input" and "name" in given and given.get("type") != "file":
            if given.get("type") != "checkbox":
                self._set(given["name"], given.get("value") or "")
            elif "checked" in given:
                self.forms[-1]["fields"].setdefault(given["name"], []).append(given.get("value", "on"))
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and self._select:
            if "selected" in given or self._select not in self.forms[-1]["fields"]:
                self._set(self._select, given.get("value") or "")
        elif tag in ("a", "button", "textarea"):
            self._inside, self._attributes, self._text = tag, given, ""

    def handle_data(self, data):
        self._text += data

    def handle_endtag(self, tag):
        if tag == "select":
            self._select = None
        elif tag == self._inside == "a":
            self.links.setdefault(self._text.strip(), self._attributes["href"])
        elif tag == self._inside == "textarea":
            self._set(self._attributes["name"], self._text.replace("\n", "\r\n"))
        elif tag == self._inside == "button":
            name = self._attributes.get("name")
            self.forms[-1]["buttons"][self._text.strip()] = {name: self._attributes.get("value") or ""} if name else {}

    def _set(self, name, value):
        self.forms[-1]["fields"][name] = value

    def filled(self, button, values=None):
        """The address and fields that pressing the button would send."""
        form = next((form for form in self.forms if button in form["buttons"]), None)
        assert form, f"no button {button!r} in: {self.text}"
        assert set(values or ()) <= form["names"], f"the form has only {sorted(form['names'])}"
        fields = form["fields"] | (values or {}) | form["buttons"][button]
        return form["action"] or str(self.reply.url), {name: v for name, v in fields.items() if v is not None}


class Clerk:
    def __init__(self, client):
        self.client, self.page = client, None

    def sign_in(self, email, path="/admin"):
        return self.open(path).press("Sign in", {"email": email, "password": PASSWORD})

    def open(self, path):
        self.page = Page(self.client.get(path))
        return self

    def follow(self, text):
        assert text in self.page.links, f"no link {text!r} in: {self.text}"
        return self.open(self.page.links[text])

    def press(self, button, values=None, files=None):
        action, fields = self.page.filled(button, values)
        self.page = Page(self.client.post(action, data=fields, files=files))
        assert self.page.status < 500, self.text
        return self

    @property
    def text(self):
        return self.page.text

    def value(self, name):
        return next(form["fields"][name] for form in self.page.forms if name in form["fields"])

    @property
    def notice(self):
        """The words of the last step's notice, and its style: "" for success."""
        style, words = re.search(r'<p class="notice ?(\w*)" role="\w+">(.*?)</p>', self.page.reply.text).groups()
        return html.unescape(words), style

    def second_tab(self):
        """The page as it is now, to be used after it has gone stale."""
        return Clerk(self.client).open(str(self.page.reply.url))
