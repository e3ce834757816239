"""A shop that sells three kites at 20.00 each."""

from tillwright import Settings, Shop

ADDRESS = {"name": "A Shopper", "line1": "1 High St", "city": "London", "postal_code": "N1 9GU", "country": "GB"}
DETAILS = {"email": "shopper@example.com", "shipping_address": ADDRESS, "shipping_method": "post"}


def open_stall(database_url, *providers, **options):
    settings = Settings(public_url="https://shop.example")
    shop = Shop.create(database_url, currency="GBP", country="GB", settings=settings, providers=providers, **options)
    shop.shipping_methods.create({"code": "post", "name": "Post", "prices": {"GBP": 0}})
    shop.products.create(
        {"title": "Kite", "variants": [{"sku": "KITE", "prices": {"GBP": 2000}, "stock": {"main": 3}}]}
    )
    return shop


def kites(quantity):
    return [{"sku": "KITE", "quantity": quantity}]


def fill_cart(shop, quantity=3):
    return shop.carts.update(shop.carts.create(lines=kites(quantity)).id, DETAILS)


def start(shop, cart=None, method="tokens"):
    cart = cart or fill_cart(shop)
    return shop.checkout.start(cart.id, expected_total=cart.totals.total, payment_method=method, idempotency_key="1")


def buy(shop, arcade, state="authorized"):
    """Returns the order's id, and the arcade's own record of the payment."""
    checkout = start(shop)
    arcade.pay(checkout.id, state)
    return shop.checkout.confirm(checkout.id).order_id, arcade.tabs[checkout.id]


def send(shop, order_id):
    return shop.shipments.dispatch(shop.shipments.create(order_id).id)


def wait(shop, clock, **time):
    clock.advance(**time)
    shop.jobs.run_due()


def alerts(shop, order_id):
    return [alert.kind for alert in shop.alerts.for_order(order_id)]
