"""Taking an order in the back office."""

from tests.drafts.steps import EMAIL, draft, mail
from tests.support.market import ADDRESS, link_of, units


def page_of(made):
    return f"/admin/drafts/edit?id={made.id}"


def test_staff_take_an_order_for_a_customer_and_email_its_link(market, shop, owner, customer):
    shop.gift_cards.give_credit(customer.id, amount=200, currency="GBP", reason="Sorry")
    owner.open("/admin/drafts").follow("New order").open("/admin/drafts/new?q=reg").follow("Choose")
    owner.press("Start the order").press("Find", {"q": "mug"}).press("Add Mug")
    owner.press("Find", {"q": "mug", "lines.0.unit_price": "8"}).press("Add Mug")
    typed = {"custom.title": "Engraving", "custom.unit_price": "4", "discount.percent": "10", "use_store_credit": "on"}
    owner.press("Email the link", typed | {"delivery.shipping_method": "post", "delivery.shipping_price": "2.50"})
    assert "Total £20.50 Store credit -£2.00 Left to pay £18.50" in owner.text
    action, fields = owner.page.filled("Send the email", {"message": "As agreed"})
    owner.client.post(action, data=fields)
    owner.press("Send the email", {"message": "As agreed"})
    assert owner.notice == (f"The payment link is on its way to {customer.email}.", "")
    ((made,), (sent,)) = shop.drafts.list().items, mail(shop, "ready to pay")
    assert made.payment_url in sent.text
    assert made.payment_url in owner.page.reply.text
    assert "2 × Mug, 1 × Engraving Link emailed" in owner.open("/admin/drafts").text
    order = market.pay(market.start(made))
    assert (order.customer_id, order.shipping_address.line1) == (customer.id, ADDRESS["line1"])
    assert owner.open(page_of(made)).notice == ("That draft has become this order.", "caution")
    assert f"Order #{order.number}" in owner.open("/admin/drafts?state=ordered").text


def test_a_guests_order_is_placed_unpaid_once_it_is_whole(market, shop, owner):
    owner.open("/admin/drafts/new").press("Start the order", {"email": EMAIL})
    owner.press("Find", {"q": "MUG"}).press("Add Mug").press("Place unpaid", {"lines.0.quantity": "11"})
    assert "only 10 available. It has no delivery address" in owner.notice[0]
    address = {f"shipping_address.{part}": text for part, text in ADDRESS.items()}
    owner.press("Place unpaid", address | {"lines.0.quantity": "3", "delivery.shipping_method": "post"})
    shop.skus.update("MUG", {"prices": {"GBP": 1100}})
    assert "was not placed" in owner.press("Place the order").notice[0]
    other_tab = owner.second_tab()
    assert owner.press("Place the order").notice == ("Placed order #1001, with £33.00 to pay.", "")
    assert other_tab.press("Place the order").notice[0] == "That draft has become this order, so nothing was changed."
    assert len(market.orders()) == 1


def test_a_typed_email_finds_its_customer_unless_a_stranger_may_have_registered_it(shop, owner, customer):
    shop.accounts.register("unproven@example.com", "correct horse")
    for email in (customer.email.upper(), "unproven@example.com"):
        owner.open("/admin/drafts/new").press("Start the order", {"email": email})
    guests, theirs = shop.drafts.list().items
    assert (guests.customer_id, theirs.customer_id, bool(theirs.shipping_address)) == (None, customer.id, True)
    owner.open(page_of(theirs)).press("Change who it is for").press("Save", {"email": EMAIL})
    moved = shop.drafts.get(theirs.id)
    assert (moved.customer_id, moved.email, moved.shipping_address) == (None, EMAIL, None)
    assert "For A Regular" in owner.open(f"/admin/customers/edit?id={customer.id}").follow("New order").text


def test_a_stale_page_undoes_nobodys_change(market, shop, owner):
    made = draft(shop)
    stale = owner.open(page_of(made)).second_tab()
    shop.carts.update(link_of(made), {"shipping_address": ADDRESS | {"line1": "2 Low Street"}})
    market.start(shop.drafts.get(made.id))
    assert "has been closed" in owner.press("Save", {"lines.0.quantity": "3"}).notice[0]
    assert "nothing was saved" in stale.press("Save", {"lines.0.remove": "on"}).notice[0]
    now = shop.drafts.get(made.id)
    assert (now.lines[0].quantity, now.shipping_address.line1) == (3, "2 Low Street")
    assert stale.press("Save").notice[0] == "Nothing was changed."
    owner.press("Yes, delete")
    assert stale.press("Save", {"note": "Late"}).notice[0] == "That draft has been deleted, so nothing was changed."


def test_a_draft_paid_meanwhile_is_not_said_to_be_changed_or_deleted(market, shop, owner):
    for button, typed in (("Save", {"note": "Late"}), ("Yes, delete", {})):
        owner.open(page_of(made := draft(shop)))
        market.sandbox.pay(market.start(made).payment_url)
        assert owner.press(button, typed).notice[0] == "That draft has become this order, so nothing was changed."


def test_what_is_mistyped_is_named_and_kept(shop, owner):
    made = draft(shop)
    for typed, words in (
        ({"lines.0.quantity": "-1"}, "Quantity: Enter a whole number"),
        ({"lines.0.quantity": ""}, "Quantity: This is required"),
        ({"lines.0.unit_price": "1.234"}, "Price (GBP):"),
        ({"lines.0.unit_price": "-1"}, "Price (GBP):"),
        ({"custom.title": "Engraving"}, "Price of one (GBP): This is required"),
        ({"discount.percent": "120"}, "at most 100"),
        ({"email": "nonsense"}, "Email:"),
        ({"delivery.shipping_method": "", "delivery.shipping_price": "1"}, "Choose the shipping method"),
    ):
        owner.open(page_of(made)).press("Save", typed | {"note": "Typed"})
        assert (owner.page.status, words in owner.text, owner.value("note")) == (422, True, "Typed"), owner.text
    assert shop.drafts.get(made.id) == made


def test_lines_are_removed_and_a_withdrawn_one_blocks_no_change(market, shop, owner):
    jug = market.product("JUG", 700, stock=0, track_inventory=False)
    made = draft(shop, lines=[*units(JUG=1, MUG=1), {"title": "Wrap", "unit_price": 100}], discount={"amount": 50})
    shop.products.delete(jug.id)
    assert "No longer sold" in owner.open(page_of(made)).press("Save", {"lines.2.quantity": "0"}).text
    owner.press("Save", {"lines.0.remove": "on", "discount.amount": ""})
    assert (shop.drafts.get(made.id).totals.total, len(shop.drafts.get(made.id).lines)) == (1000, 1)


def test_read_only_staff_see_a_draft_and_cannot_act_on_it(shop, hire):
    made, reader = draft(shop), hire("read_only")
    assert "New order" not in reader.open("/admin/drafts").text
    assert "Total £20.00" in reader.follow(EMAIL).text
    assert [words for words in ("Email the link", "Place unpaid", "Delete") if words in reader.text] == []
    sent = {"_csrf_token": reader.value("_csrf_token"), "total": "2000", "fingerprint": made.fingerprint}
    assert reader.client.post(f"/admin/drafts/place?id={made.id}", data=sent).status_code == 403


def test_goods_with_no_price_in_the_drafts_currency_are_added_at_a_typed_one(shop, owner):
    owner.open("/admin/drafts/new").press("Start the order", {"currency": "JPY"}).press("Find", {"q": "mug"})
    assert "not for sale in JPY" in owner.press("Add Mug").text
    owner.press("Add Mug", {"_price.MUG": "1500"})
    assert [(made.currency, made.totals.total) for made in shop.drafts.list().items] == [("JPY", 1500)]


def test_a_custom_lines_stand_in_sku_is_shown_to_nobody(market, shop, owner):
    shop.profile.update({"email": "shop@example.com", "new_order_emails": True})
    lines = [*units(MUG=1), {"title": "Crate", "unit_price": 400, "quantity": 2, "requires_shipping": True}]
    order = market.pay(market.start(draft(shop, lines=lines)))
    page = f"/admin/orders/{order.id}"
    texts = [owner.open(page + step).text for step in ("", "/edit", "/refund")]
    texts.append(owner.press("Preview", {f"lines.{order.lines[1].sku}": "1"}).text)
    owner.press("Confirm")
    market.ship(order)
    texts += [owner.open(page).follow("Packing slip").text, mail(shop, "New order")[0].text]
    invoice, credit_note = (shop.invoices.html(order.id, each.id) for each in shop.invoices.for_order(order.id))
    for text in (*texts, invoice):
        assert "Crate" in text and "MUG" in text and "custom~" not in text
    assert "Crate" in credit_note and "custom~" not in credit_note


def test_staff_are_told_when_a_shopper_could_cancel_only_part(market, shop):
    shop.profile.update({"email": "shop@example.com"})
    order = market.pay(market.start(draft(shop, lines=[*units(MUG=1), {"title": "Engraving", "unit_price": 400}])))
    shop.jobs.run_due()
    shop.store.cancel_order(order.id, key=market.key_of(order))
    (told,) = mail(shop, "The shopper canceled")
    assert told.subject == "The shopper canceled part of order #1001" and "still charged for" in told.text
