import pytest

from tillwright.values.folding import in_capitals, without_case, without_case_or_accents


@pytest.mark.parametrize(
    ("text", "capitals", "searched", "caseless"),
    [
        (" Rose\u0301  Noir", "ROSE NOIR", " rose  noir", " rosé  noir"),
        ("Straße", "STRASSE", "strasse", "strasse"),
        ("ＸＬ", "XL", "xl", "xl"),
        ("ガラス 서울", "ガラス 서울", "ガラス 서울", "ガラス 서울"),
    ],
)
def test_stored_spellings_stay_the_same(text, capitals, searched, caseless):
    assert (in_capitals(text), without_case_or_accents(text), without_case(text)) == (capitals, searched, caseless)
