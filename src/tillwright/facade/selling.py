"""What shoppers do."""

from tillwright.accounts import account, recovery, sessions
from tillwright.after_sale import address, cancel, views
from tillwright.after_sale.returns import requests
from tillwright.carts import coupons, details, lines
from tillwright.catalog import browse, collections
from tillwright.checkout import cart_cards, cart_edits, confirm, payment_link, preview, records, release, start
from tillwright.facade.binding import Group, UseCase
from tillwright.gift_cards import balances
from tillwright.payments import registry


class Store(Group):
    products = UseCase(browse.list_products)
    product = UseCase(browse.get_product)
    collections = UseCase(collections.list_collections)
    gift_card_balance = UseCase(balances.check)
    order = UseCase(views.for_shopper)
    request_return = UseCase(requests.request_as_shopper)
    cancel_order = UseCase(cancel.cancel_as_shopper)
    correct_address = UseCase(address.correct_as_shopper)


class Carts(Group):
    create = UseCase(lines.create)
    get = UseCase(lines.get)
    add_line = UseCase(lines.add_line)
    update_line = UseCase(cart_edits.update_line)
    remove_line = UseCase(cart_edits.remove_line)
    apply_coupon = UseCase(coupons.apply_coupon)
    remove_coupon = UseCase(coupons.remove_coupon)
    apply_gift_card = UseCase(cart_cards.apply_gift_card)
    remove_gift_card = UseCase(cart_cards.remove_gift_card)
    update = UseCase(cart_edits.update)
    shipping_methods = UseCase(details.shipping_methods)


class Checkouts(Group):
    payment_methods = UseCase(registry.available)
    preview = UseCase(preview.preview)
    start = UseCase(start.start)
    pay_order = UseCase(payment_link.start)
    get = UseCase(records.get)
    abandon = UseCase(release.abandon)
    handle_webhook = UseCase(confirm.handle_webhook, check=False)
    confirm = UseCase(confirm.confirm)


class Accounts(Group):
    register = UseCase(sessions.register)
    sign_in = UseCase(sessions.sign_in)
    sign_out = UseCase(sessions.sign_out)
    authenticate = UseCase(sessions.authenticate)
    mint_session = UseCase(sessions.mint)
    get = UseCase(account.get)
    update = UseCase(account.update)
    cart = UseCase(account.cart)
    orders = UseCase(account.orders)
    store_credit = UseCase(balances.store_credit)
    request_password_reset = UseCase(recovery.request_password_reset)
    reset_password = UseCase(recovery.reset_password)
    change_password = UseCase(recovery.change_password)
    request_verification = UseCase(recovery.request_verification)
    verify_email = UseCase(recovery.verify_email)
