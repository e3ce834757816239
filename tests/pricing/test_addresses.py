from pathlib import Path

import i18naddress
import pytest

from tests.support.market import ADDRESS
from tillwright.errors import InvalidInput
from tillwright.values.addresses import Address, check_address, country_rules, place_of, region_code

# Country, city, region and postcode as typed; then the region and postcode that zones and rates see.
AS_TYPED = """
gb | London | | sw1a1aa | | SW1A1AA
UK | Leeds | West Yorkshire | ls1  4ap | WEST YORKSHIRE | LS14AP
GB | London | | SW1A-1AA. | | SW1A1AA
US | Beverly Hills | California | 90210 | CA | 90210
US | Beverly Hills | ca | 902101234 | CA | 902101234
US | Beverly Hills | Calif. | 90210 - 1234 | CA | 902101234
US | Albany | N.Y. | 12207 | NY | 12207
US | Albany | US-NY | 12207 | NY | 12207
US | Washington | Washington, D.C. | 20500 | DC | 20500
US | Seattle | Washington State | 98101 | WA | 98101
US | Denver | CO | 80202 | CO | 80202
US | APO | AE | 09012 | AE | 09012
US | San Juan | Puerto Rico | 00901 | PR | 00901
US | Fort Campbell | TN | 42223 | TN | 42223
PR | San Juan | | 009011234 | | 009011234
CA | Montréal | Québec | h3z2y7 | QC | H3Z2Y7
CA | Montreal | PQ | H3Z-2Y7 | QC | H3Z2Y7
CA | Charlottetown | P.E.I. | C1A 7N8 | PE | C1A7N8
CA | St. John's | Newfoundland | A1C 5M2 | NL | A1C5M2
CA | Halifax | Nouvelle-Ecosse | B3H 4R2 | NS | B3H4R2
AU | Sydney | New South Wales | 2000 | NSW | 2000
AU | Mungindi | Qld | 2406 | QLD | 2406
NZ | Wellington | | 6011 | | 6011
IE | Cork | | | |
IE | Cork | County Cork | t12x70a | CO | T12X70A
IE | Dublin | Dublin | Dublin 4 | D | DUBLIN4
DE | München | Bayern | D-80331 | BAYERN | 80331
FR | Paris | | 75 001 | | 75001
NL | Amsterdam | | 1012js | | 1012JS
PL | Warszawa | | 00950 | | 00950
PT | Lisboa | | 1000001 | | 1000001
PT | Lisboa | | 1000 001 | | 1000001
SE | Stockholm | | SE-114 55 | | 11455
CH | Zürich | ZH | CH-8001 | ZH | 8001
LU | Luxembourg | | L-1234 | | 1234
LV | Rīga | | 1050 | | 1050
LV | Riga | | lv-1050 | | 1050
LT | Vilnius | | LT01100 | | 01100
ES | Madrid | | 28013 | M | 28013
ES | Malaga | Malaga | 29001 | MA | 29001
ES | Barcelona | Catalunya | 08001 | B | 08001
ES | Santa Cruz | Canarias | 38001 | TF | 38001
IT | Milano | | 20121 | MI | 20121
IT | Milan | Lombardia | 20121 | MI | 20121
IT | Forli | Forli Cesena | 47121 | FC | 47121
BR | Sao Paulo | Sao Paulo | 01310100 | SP | 01310100
BR | Brasília | DF | 70.040-010 | DF | 70040010
MX | Monterrey | Nuevo Leon | C.P. 64000 | NLE | 64000
MX | Monterrey | NL | 64000 | NLE | 64000
MX | Mexico City | DF | 06000 | CMX | 06000
AR | Córdoba | Cordoba | 5000 | X | 5000
CO | Bogota | | | |
JP | | 東京都 | 〒１００－０００１ | 13 | 1000001
JP | Chiyoda | Tokyo-to | 1000001 | 13 | 1000001
JP | Osaka | JP-27 | 530-0001 | 27 | 5300001
IN | Mumbai | MH | 400 001 | MH | 400001
IN | Bhubaneswar | Orissa | 751001 | OR | 751001
CN | Shenzhen | Guangdong | 518000 | 44 | 518000
KR | Seoul | | 03051 | 11 | 03051
TR | Istanbul | istanbul | 34000 | 34 | 34000
SG | | | 238 880 | | 238880
HK | Central | | 000000 | | 000000
AE | Dubai | | | |
EG | Cairo | Cairo | ١١٥١١ | C | 11511
"""


def address(country, city, region, postal_code):
    return Address(**ADDRESS | {"country": country, "city": city, "region": region or None, "postal_code": postal_code})


@pytest.mark.parametrize("row", AS_TYPED.strip().splitlines())
def test_addresses_are_taken_as_people_type_them(row):
    *typed, region, postcode = (cell.strip() for cell in row.split("|"))
    checked = check_address(address(*typed))
    assert (checked.city, checked.region or "", checked.postal_code.split()) == (*typed[1:3], typed[3].split())
    assert (place_of(checked).region, place_of(checked).postal_code) == (region, postcode)


def test_every_countrys_sample_postcodes_and_regions_are_known():
    countries = [file.stem.upper() for file in Path(i18naddress.VALIDATION_DATA_DIR).glob("??.json")]
    countries.remove("ZZ")
    assert len(countries) > 240
    for country in countries:
        rules, data = country_rules(country), i18naddress.load_validation_data(country)[country]
        for sample in filter(None, data.get("zipex", "").split(",")):
            for typed in (sample, sample.lower().replace(" ", "").replace("-", "")):
                assert rules.has_postcode(rules.postcode(typed)), (country, typed)
        keys = [key for key in data.get("sub_keys", "").split("~") if key]
        codes = [region_code(country, key) for key in keys]
        assert len(set(codes)) == len(keys), country
        assert [region_code(country, code) for code in codes] == codes


@pytest.mark.parametrize(
    ("typed", "part"),
    [
        (("GB", "London", "", "12345"), "postal_code"),
        (("GB", "London", "", "SW1A 1AA 9"), "postal_code"),
        (("GB", "London", "", " "), "postal_code"),
        (("GB", "", "", "SW1A 1AA"), "city"),
        (("DE", "Berlin", "", "1011"), "postal_code"),
        (("US", "Beverly Hills", "", "90210"), "region"),
        (("US", "Beverly Hills", "Narnia", "90210"), "region"),
        (("US", "Beverly Hills", "Oregon", "90210"), "postal_code"),
        (("US", "Beverly Hills", "CA", "9021"), "postal_code"),
        (("XX", "Nowhere", "", "1"), "country"),
        (("ZZ", "Nowhere", "", "1"), "country"),
    ],
)
def test_a_refusal_names_the_part_that_is_wrong(typed, part):
    with pytest.raises(InvalidInput) as refusal:
        check_address(address(*typed))
    assert (refusal.value.code, refusal.value.field) == ("invalid_address", f"address.{part}")


def test_the_api_keeps_what_was_typed_without_its_stray_spaces(http):
    cart = f"/api/store/carts/{http.post('/api/store/carts').json()['id']}"
    typed = {"name": " Test  Shopper", "line1": "1 High St ", "city": "Stoke-on-Trent", "region": "Staffs"}
    typed |= {"postal_code": " st41aa", "country": " gb"}
    kept = http.patch(cart, json={"shipping_address": typed}).json()["shipping_address"]
    assert [kept[part] for part in typed] == ["Test Shopper", "1 High St", "Stoke-on-Trent", "Staffs", "st41aa", "GB"]
    refused = http.patch(cart, json={"shipping_address": typed | {"line1": "  "}})
    assert (refused.status_code, refused.json()["field"]) == (422, "shipping_address.line1")
    assert http.get(cart).json()["shipping_address"] == kept
