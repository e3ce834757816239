"""`/api/store`: what shoppers' browsers and headless storefronts call."""

from tillwright.facade.selling import Accounts, Carts, Checkouts, Store
from tillwright.web.api.endpoint import Endpoint

ROOT = "/api/store"
CART, CHECKOUT = ROOT + "/carts/{cart_id}", ROOT + "/checkouts/{checkout_id}"

ENDPOINTS = (
    Endpoint("GET", f"{ROOT}/products", Store.products),
    Endpoint("GET", ROOT + "/products/{slug}", Store.product),
    Endpoint("GET", f"{ROOT}/collections", Store.collections),
    Endpoint("GET", f"{ROOT}/payment-methods", Checkouts.payment_methods),
    Endpoint("POST", f"{ROOT}/carts", Carts.create, creates=True),
    Endpoint("GET", CART, Carts.get),
    Endpoint("PATCH", CART, Carts.update, pool="provider"),
    Endpoint("POST", f"{CART}/lines", Carts.add_line),
    Endpoint("PATCH", CART + "/lines/{line_id}", Carts.update_line, pool="provider"),
    Endpoint("DELETE", CART + "/lines/{line_id}", Carts.remove_line, pool="provider"),
    Endpoint("POST", f"{CART}/coupons", Carts.apply_coupon),
    Endpoint("DELETE", CART + "/coupons/{code}", Carts.remove_coupon),
    Endpoint("GET", f"{CART}/shipping-methods", Carts.shipping_methods),
    Endpoint("GET", f"{CART}/checkout/preview", Checkouts.preview),
    Endpoint("POST", f"{CART}/checkout", Checkouts.start, creates=True, pool="provider"),
    Endpoint("GET", CHECKOUT, Checkouts.get),
    Endpoint("DELETE", CHECKOUT, Checkouts.abandon, pool="provider"),
    Endpoint("POST", f"{CHECKOUT}/confirm", Checkouts.confirm, pool="provider"),
    Endpoint("GET", ROOT + "/orders/{order_id}", Store.order),
    Endpoint("POST", ROOT + "/orders/{order_id}/returns", Store.request_return, creates=True, pool="provider"),
    Endpoint("POST", f"{ROOT}/customers", Accounts.register, creates=True, pool="heavy"),
    Endpoint("POST", f"{ROOT}/sessions", Accounts.sign_in, creates=True, pool="heavy"),
    Endpoint("DELETE", f"{ROOT}/sessions", Accounts.sign_out, bearer_as="token"),
    Endpoint("POST", f"{ROOT}/password-resets", Accounts.request_password_reset),
    Endpoint("POST", f"{ROOT}/password-resets/confirm", Accounts.reset_password, pool="heavy"),
    Endpoint("GET", f"{ROOT}/account", Accounts.get),
    Endpoint("PATCH", f"{ROOT}/account", Accounts.update),
    Endpoint("GET", f"{ROOT}/account/cart", Accounts.cart),
    Endpoint("GET", f"{ROOT}/account/orders", Accounts.orders),
    Endpoint("POST", f"{ROOT}/account/password", Accounts.change_password, pool="heavy"),
    Endpoint("POST", f"{ROOT}/account/verification", Accounts.request_verification),
    Endpoint("POST", f"{ROOT}/account/verification/confirm", Accounts.verify_email),
)
