"""What staff are told about an account whose email nobody has proved."""


def test_staff_are_told_before_and_after_that_an_edit_signs_it_out(shop, owner):
    customer = shop.accounts.register("owner@example.org", "a long password", name="A Stranger").customer
    assert "signs them out" in owner.open(f"/admin/customers/edit?id={customer.id}").text
    assert "is signed out" not in owner.press("Save", {"note": "Rang us"}).text
    assert "Whoever registered this email is signed out" in owner.press("Save", {"phone": "0123"}).text
    saved = shop.customers.get(customer.id)
    assert (saved.name, saved.phone, saved.note) == ("", "0123", "Rang us")
