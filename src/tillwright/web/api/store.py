"""`/api/store`: what shoppers' browsers and headless storefronts call.

A shopper may send only what an endpoint `accepts`. Any other argument of its use case keeps its default.
"""

from tillwright.facade.selling import Accounts, Carts, Checkouts, Store
from tillwright.web.api.endpoint import Endpoint

ROOT = "/api/store"
CART, CHECKOUT = ROOT + "/carts/{cart_id}", ROOT + "/checkouts/{checkout_id}"
ORDER = ROOT + "/orders/{order_id}"

ENDPOINTS = (
    Endpoint("GET", f"{ROOT}/products", Store.products, accepts=("q", "collection", "currency", "limit", "cursor")),
    Endpoint("GET", ROOT + "/products/{slug}", Store.product, accepts=("currency",)),
    Endpoint("GET", f"{ROOT}/collections", Store.collections, accepts=("limit", "cursor")),
    Endpoint("GET", f"{ROOT}/payment-methods", Checkouts.payment_methods, accepts=("currency",)),
    Endpoint("POST", f"{ROOT}/gift-cards/balance", Store.gift_card_balance, accepts=("code",)),
    Endpoint("POST", f"{ROOT}/carts", Carts.create, creates=True, accepts=("currency", "lines")),
    Endpoint("GET", CART, Carts.get),
    Endpoint(
        "PATCH",
        CART,
        Carts.update,
        pool="provider",
        accepts=(
            "currency",
            "email",
            "name",
            "shipping_address",
            "billing_address",
            "shipping_method",
            "pickup_point",
            "note",
            "metadata",
            "use_store_credit",
        ),
    ),
    Endpoint("POST", f"{CART}/lines", Carts.add_line, accepts=("sku", "quantity", "gift")),
    Endpoint("PATCH", CART + "/lines/{line_id}", Carts.update_line, pool="provider", accepts=("quantity",)),
    Endpoint("DELETE", CART + "/lines/{line_id}", Carts.remove_line, pool="provider"),
    Endpoint("POST", f"{CART}/coupons", Carts.apply_coupon, accepts=("code",)),
    Endpoint("DELETE", CART + "/coupons/{code}", Carts.remove_coupon),
    Endpoint("POST", f"{CART}/gift-cards", Carts.apply_gift_card, pool="provider", accepts=("code",)),
    Endpoint("DELETE", CART + "/gift-cards/{card_id}", Carts.remove_gift_card, pool="provider"),
    Endpoint("GET", f"{CART}/shipping-methods", Carts.shipping_methods),
    Endpoint("GET", f"{CART}/checkout/preview", Checkouts.preview),
    Endpoint(
        "POST",
        f"{CART}/checkout",
        Checkouts.start,
        creates=True,
        pool="provider",
        accepts=("expected_total", "expected_currency", "expected_fingerprint", "payment_method", "if_short"),
    ),
    Endpoint("GET", CHECKOUT, Checkouts.get, accepts=("cart_id",)),
    Endpoint("DELETE", CHECKOUT, Checkouts.abandon, pool="provider", accepts=("cart_id",)),
    Endpoint("POST", f"{CHECKOUT}/confirm", Checkouts.confirm, pool="provider", accepts=("cart_id",)),
    Endpoint("GET", ORDER, Store.order, accepts=("key",)),
    Endpoint("POST", f"{ORDER}/cancel", Store.cancel_order, pool="provider", accepts=("key", "expected_fingerprint")),
    Endpoint(
        "POST",
        f"{ORDER}/address",
        Store.correct_address,
        pool="provider",
        accepts=("address", "key", "expected_fingerprint"),
    ),
    Endpoint(
        "POST",
        f"{ORDER}/pay",
        Checkouts.pay_order,
        creates=True,
        pool="provider",
        accepts=("expected_amount", "payment_method", "key"),
    ),
    Endpoint(
        "POST",
        f"{ORDER}/returns",
        Store.request_return,
        creates=True,
        pool="provider",
        accepts=("lines", "reason", "key"),
    ),
    Endpoint(
        "POST",
        f"{ROOT}/customers",
        Accounts.register,
        creates=True,
        pool="heavy",
        accepts=("email", "password", "name", "cart_id"),
    ),
    Endpoint(
        "POST",
        f"{ROOT}/sessions",
        Accounts.sign_in,
        creates=True,
        pool="heavy",
        accepts=("email", "password", "cart_id"),
    ),
    Endpoint("DELETE", f"{ROOT}/sessions", Accounts.sign_out, bearer_as="token"),
    Endpoint("POST", f"{ROOT}/password-resets", Accounts.request_password_reset, accepts=("email",)),
    Endpoint(
        "POST",
        f"{ROOT}/password-resets/confirm",
        Accounts.reset_password,
        pool="heavy",
        accepts=("token", "password", "cart_id"),
    ),
    Endpoint("GET", f"{ROOT}/account", Accounts.get),
    Endpoint("PATCH", f"{ROOT}/account", Accounts.update, accepts=("name", "phone", "addresses")),
    Endpoint("GET", f"{ROOT}/account/cart", Accounts.cart),
    Endpoint("GET", f"{ROOT}/account/store-credit", Accounts.store_credit),
    Endpoint("GET", f"{ROOT}/account/orders", Accounts.orders, accepts=("limit", "cursor")),
    Endpoint(
        "POST",
        f"{ROOT}/account/password",
        Accounts.change_password,
        pool="heavy",
        accepts=("current_password", "password"),
    ),
    Endpoint("POST", f"{ROOT}/account/verification", Accounts.request_verification),
    Endpoint("POST", f"{ROOT}/account/verification/confirm", Accounts.verify_email, accepts=("token",)),
)
