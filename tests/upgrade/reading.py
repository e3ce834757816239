"""Everything a shop says about itself, through calls that every version has."""

import hashlib

import msgspec


def read_everything(shop, known):
    orders = [order.id for order in shop.orders.list(limit=250).items]
    skus = shop.skus.list().items
    customer = shop.accounts.authenticate(known["session"])
    found = {
        "profile": shop.profile.get(),
        "skus": skus,
        "movements": [shop.skus.movements(each.sku, limit=250) for each in skus],
        "searched": shop.store.products(q="mug"),
        "picture": hashlib.sha256(shop.products.read_image(known["picture"])[1]).hexdigest(),
        "orders": [shop.orders.get(order) for order in orders],
        "timelines": [shop.orders.timeline(order) for order in orders],
        "documents": [shop.invoices.for_order(order) for order in orders],
        "feed": shop.events.feed(limit=250),
        "mail": [(message.to, message.subject) for message in shop.mail.list().items],
        "sales": shop.reports.sales(),
        "checkout": shop.checkout.get(known["checkout"]),
        "cart": shop.carts.get(known["cart"]),
        "account": customer,
        "account cart": shop.accounts.cart(customer.id),
        "account orders": shop.accounts.orders(customer.id),
        "member": shop.staff.authenticate(known["staff session"]),
        "key": shop.keys.authenticate(known["key"]),
    }
    listed = "products collections locations promotions shipping_methods tax_rates customers returns alerts"
    found |= {group: getattr(shop, group).list() for group in listed.split()}
    return msgspec.json.decode(msgspec.json.encode(found, order="deterministic"))
