"""Reads a request's bearer token, and acts as the API key that it is."""

from tillwright.errors import NotSignedIn
from tillwright.shop import Shop
from tillwright.staff.permissions import Permission, allows
from tillwright.web.site import AnyRequest, Site


def bearer(request: AnyRequest, *, required: bool) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and token.strip():
        return token.strip()
    if required:
        raise NotSignedIn("This call needs an `Authorization: Bearer` header.")
    return None


def admin_shop(site: Site, request: AnyRequest, needs: Permission) -> Shop:
    """The shop, acting as the request's API key. Reads the database, so call it inside `Site.run`."""
    key = site.api_key(bearer(request, required=True) or "", needs)
    return site.acting_as(f"key: {key.name}", read_only=not allows(key.scope, "change"))
