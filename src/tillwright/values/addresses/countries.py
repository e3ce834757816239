"""What each country's post needs, from Google's address data, in a form that forgives how people type."""

import re
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType

import i18naddress

from tillwright.values.folding import in_capitals

# Here everyone writes a state or province. Elsewhere many do not, or name another level, or the list is out of date.
_REGION_REQUIRED = frozenset({"US", "CA", "AU"})
_OTHER_NAMES = MappingProxyType(
    {
        "US": {"Washington DC": "DC", "US Virgin Islands": "VI", "USVI": "VI"},
        "CA": {"PQ": "QC", "Yukon Territory": "YT", "Labrador": "NL"},
    }
)
# ZIP codes that serve addresses in a state other than the one their first digits belong to.
_ACROSS_STATES = re.compile(
    "02861|03579|20135|20588|20598|42223|59221|63673|71749|73949|73960|81137|84536|86044|86515|88063|89439|97635"
)
_KIND_OF_REGION = re.compile(r"\b(co|county|city|state|province|prefecture|governorate|oblast|sheng|shi)\b", re.I)
# In a postcode's regular expression: a class of separators, any other class (which is kept), or one separator.
_SEPARATOR = re.compile(r"\[ \\-\]\??|(\[[^\]]*\])|[ -]\??")


def compact_postcode(postal_code: str) -> str:
    """Only its letters and digits, whichever script the digits were typed in."""
    return re.sub(r"[^A-Z0-9]", "", re.sub(r"\d", lambda digit: str(int(digit[0])), in_capitals(postal_code)))


def _spelling(name: str) -> str:
    return re.sub(r"[\W_]", "", in_capitals(name.replace("&", "and")))


@dataclass(frozen=True)
class Country:
    code: str
    required: frozenset[str]  # of city, region and postal_code
    postcode_format: re.Pattern[str] | None
    postcode_prefixes: tuple[str, ...]  # letters that may come before a postcode of digits, as in `LV-1050`
    has_regions: bool  # listed, or written in its addresses
    regions: dict[str, str]  # every spelling: the region's ISO 3166-2 code, where it has one
    region_postcodes: dict[str, re.Pattern[str]]

    def postcode(self, typed: str) -> str:
        code = compact_postcode(typed)
        digits = code.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        return digits if digits and code.removesuffix(digits) in self.postcode_prefixes else code

    def has_postcode(self, postcode: str) -> bool:
        form = self.postcode_format
        return form is None or any(form.fullmatch(prefix + postcode) for prefix in ("", *self.postcode_prefixes))

    def is_outside(self, region: str, postcode: str) -> bool:
        """Known only where the state decides the tax, so that one picked by mistake is worth catching."""
        start = self.region_postcodes.get(region) if self.code in ("US", "CA") else None
        return bool(start and not start.match(postcode) and not _ACROSS_STATES.match(postcode))

    def region(self, typed: str) -> str | None:
        """By name or code, with or without the country's code before it."""
        name = _spelling(typed)
        spellings = (name, _spelling(_KIND_OF_REGION.sub("", typed)), name.removeprefix(self.code))
        return next((self.regions[spelling] for spelling in spellings if spelling in self.regions), None)

    def region_at(self, postcode: str, typed: str) -> str | None:
        """The one region that has this postcode. Where a region is required, `typed` must abbreviate its name."""
        found = {region for region, start in self.region_postcodes.items() if start.match(postcode)}
        if "region" in self.required:
            letters = _spelling(typed)
            found &= {region for name, region in self.regions.items() if _abbreviates(letters, name)}
        return found.pop() if len(found) == 1 else None


def _abbreviates(letters: str, name: str) -> bool:
    rest = iter(name)
    return len(letters) > 1 and letters[0] == name[0] and all(letter in rest for letter in letters)


@cache
def country_rules(code: str) -> Country:
    """Raises ValueError for a code that names no country."""
    layout = i18naddress.get_validation_rules({"country_code": code})
    needs = layout.required_fields & {"city", "postal_code"}
    data = i18naddress.load_validation_data(code)
    main = data[code]
    prefixes = (code, code[0], "CP", "CEP", compact_postcode(main.get("postprefix", code)))
    example = compact_postcode(main.get("zipex", "").partition(",")[0])
    numeric = any(example.removeprefix(prefix).isdigit() for prefix in prefixes)
    codes = [iso or key.upper() for key, iso in _listed(main, "sub_isoids")]
    starts = zip(codes, _listed(main, "sub_zips"), strict=True)
    return Country(
        code=code,
        required=frozenset(needs | ({"region"} if code in _REGION_REQUIRED else set())),
        postcode_format=_without_separators(main["zip"]) if "zip" in main else None,
        postcode_prefixes=prefixes if numeric else (),
        has_regions=bool(codes) or "country_area" in layout.allowed_fields,
        regions=_region_spellings(code, data, codes),
        region_postcodes={region: _without_separators(start) for region, (_, start) in starts if start},
    )


def _without_separators(expression: str) -> re.Pattern[str]:
    return re.compile(_SEPARATOR.sub(r"\1", expression))


def _listed(entry: dict[str, str], column: str) -> list[tuple[str, str]]:
    """Each region's key, with its value in one of the data's parallel lists."""
    keys = entry["sub_keys"].split("~") if "sub_keys" in entry else []
    return list(zip(keys, entry.get(column, "").split("~") + [""] * len(keys), strict=False))


def _region_spellings(country: str, data: dict[str, dict[str, str]], codes: list[str]) -> dict[str, str]:
    by_key = {key: code for (key, _), code in zip(_listed(data[country], "sub_keys"), codes, strict=True)}
    names = [(code, code) for code in codes] + list(_OTHER_NAMES.get(country, {}).items())
    for language in (entry for name, entry in data.items() if "/" not in name):
        known = {key: by_key.get(key, iso) for key, iso in _listed(language, "sub_isoids")}
        for column in ("sub_keys", "sub_names", "sub_lnames", "sub_lfnames"):
            names += [(name, known[key]) for key, name in _listed(language, column) if known[key]]
    names += [(_KIND_OF_REGION.sub("", name), code) for name, code in names]
    return {spelling: code for name, code in reversed(names) if (spelling := _spelling(name))}  # the first wins
