import pytest

from tillwright.errors import InvalidInput
from tillwright.web.storefront.forms import WHOLE_FORM, Form, whole_number


@pytest.mark.parametrize(
    ("shown", "errors"),
    [
        ("name", {"name": "It has more than 255 characters."}),
        ("email", {WHOLE_FORM: "name: It has more than 255 characters."}),
    ],
)
def test_a_limit_is_told_to_shoppers_in_plain_words(shop, shown, errors):
    with pytest.raises(InvalidInput) as refused:
        shop.carts.update(shop.carts.create().id, {"name": "x" * 256})
    form = Form({shown: "typed"})
    form.refuse(refused.value)
    assert (form.errors, form.status) == (errors, 422)


def test_a_quantity_may_be_typed_in_any_script_but_never_ambiguously():
    assert [whole_number(typed, 1) for typed in ("12", "１２", "١٢", "+12")] == [12] * 4
    with pytest.raises(InvalidInput, match="Enter a whole number"):
        whole_number("1,000", 1)
