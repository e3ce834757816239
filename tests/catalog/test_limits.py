"""Images and descriptions that would take too much to process."""

import io

import pytest
from PIL import Image

from tillwright.errors import InvalidInput


def png(width, height):
    saved = io.BytesIO()
    Image.new("1", (width, height)).save(saved, "PNG")
    return saved.getvalue()


def described(shop, description):
    return shop.products.create({"title": "Mug", "description": description, "variants": [{"sku": "MUG"}]})


def test_an_image_too_thin_to_scale_is_refused(admin):
    for size in ((1, 70_000), (4_000, 1)):
        refused = admin.post("/images", content=png(*size))
        assert (refused.status_code, "at most 1,600 times the other" in refused.text) == (422, True)
    assert admin.post("/images", content=png(2, 3_200)).is_success


def test_an_image_far_too_large_is_told_so(shop):
    with pytest.raises(InvalidInput, match="at most 50,000,000 pixels"):
        shop.products.upload_image(png(14_000, 14_000))


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ("<div>" * 40_000, "nested at most 200 deep"),
        ("<li><dd>" * 500, "nested at most 200 deep"),
        ("<span><DIV></span></b>" * 500, "nested at most 200 deep"),
        ("<p>" + "".join(f"<b id={n}>" for n in range(150)) + "<p>x" * 5_000, "too many deeply nested tags"),
        ("&" * 50_000, "over 200,000 characters"),
    ],
    ids=["nested", "lists", "misnested", "left open", "lengthened"],
)
def test_a_description_has_limits(shop, description, message):
    with pytest.raises(InvalidInput, match=message):
        described(shop, description)


def test_tags_that_need_no_end_do_not_count_as_nested(shop):
    loose = "<p>One<br><img src=/a.png><ul><li>a<li><b>b</b></ul><table><tr><td>1<td>2<tr><td>3</table>"
    assert described(shop, loose * 500).description.count("</table>") == 500


def test_a_sku_that_stands_for_a_custom_line_is_refused(shop):
    with pytest.raises(InvalidInput, match="kept for the custom lines"):
        shop.products.create({"title": "Odd", "variants": [{"sku": "custom~1", "prices": {"GBP": 100}}]})
    assert shop.products.list().items == []
