"""What was typed into a form, and what is wrong with it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

from tillwright.errors import InvalidInput, Refusal
from tillwright.runtime.plain_words import in_plain_words
from tillwright.values.addresses import check_email
from tillwright.values.fields import MAX_QUANTITY
from tillwright.web import forms, problems
from tillwright.web.pages import Visit

WHOLE_FORM = ""
_MOST_ERRORS = 20
_LOCAL_PATH = re.compile(r"/(?!/)[\w/.~%?=&+-]*", re.ASCII)


@dataclass
class Form:
    values: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)  # by field name
    status: int = 200

    @classmethod
    def posted(cls, visit: Visit) -> Self:
        return cls({name: visit.text(name) for name in visit.form})

    def get(self, name: str) -> str:
        return self.values.get(name, "")

    def to_show_again(self) -> Iterator["Form"]:
        """Without its passwords: whole, and then with its longest values cut ever shorter."""
        typed = {name: text for name, text in self.values.items() if "password" not in name and name[:1] != "_"}
        errors = dict(islice(self.errors.items(), _MOST_ERRORS))
        for longest in (5_000, 3_000, 1_500, 255):
            cut = [name for name, text in typed.items() if len(text) > longest]
            lost = dict.fromkeys(cut[:_MOST_ERRORS], "The end of this was too long to keep. Check it.")
            yield replace(self, values={name: text[:longest] for name, text in typed.items()}, errors=lost | errors)
        yield replace(self, values={}, errors=errors)

    def fault(self, name: str, message: str, status: int = 422) -> None:
        self.errors.setdefault(name, message)
        self.status = status

    def check_email(self, name: str) -> None:
        try:
            check_email(self.get(name))
        except InvalidInput:
            self.fault(name, "Enter an email address such as name@example.com.")

    def refuse(self, refusal: Refusal, name: str | None = None) -> None:
        """Puts a refusal beside the field it names, or else above the form."""
        refusal = problems.for_shoppers(refusal)
        named = str(refusal.fields.get("field") or "")
        if name is None:
            name = forms.field_for(named, self.values)
        message = in_plain_words(refusal)
        if name == WHOLE_FORM and refusal.message.startswith(f"{named}: "):
            message = f"{named}: {message}"
        self.fault(name, message, problems.status_of(refusal))


def whole_number(typed: str, least: int, most: int = MAX_QUANTITY) -> int:
    with suppress(InvalidInput):
        if least <= (number := forms.whole_number(typed)) <= most:
            return number
    raise InvalidInput(f"Enter a whole number from {least} to {most:,}.")


def password(visit: Visit, name: str = "password") -> str:
    """Exactly as typed, spaces included."""
    typed = visit.form.get(name)
    return typed if isinstance(typed, str) else ""


def new_password(visit: Visit) -> str:
    if len(typed := password(visit)) < 8:
        raise InvalidInput("Choose a password of at least 8 characters.", field="password")
    return typed


def local_path(given: str, otherwise: str) -> str:
    """Where to go next, provided that it is on this site."""
    return given if _LOCAL_PATH.fullmatch(given) else otherwise
