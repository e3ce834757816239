"""Uploaded images."""

import hashlib
import io

from msgspec import Struct

from tillwright.catalog.tables import media
from tillwright.errors import InvalidInput, NotFound
from tillwright.runtime.context import Context
from tillwright.runtime.db.schema import upsert
from tillwright.runtime.outbox import events

MAX_BYTES = 20 * 2**20
MAX_PIXELS = 50_000_000
LONGEST_SIDE = 1_600
_TOO_MANY_PIXELS = f"An image may have at most {MAX_PIXELS:,} pixels."
_SAVE = upsert(media).on_conflict_do_nothing()


class Upload(Struct, frozen=True):
    url: str


def upload_image(ctx: Context, content: bytes) -> Upload:
    """Stores a JPEG, PNG, WebP or GIF, scaled for the web and without its camera and location data."""
    picture = _reencode(content)
    name = f"{hashlib.sha256(picture).hexdigest()[:24]}.webp"
    with ctx.write() as tx:
        tx.run(_SAVE, name=name, content_type="image/webp", content=picture)
        events.record(tx, "image.uploaded", name)
    return Upload(f"/media/{name}")


def read_image(ctx: Context, name: str) -> tuple[str, bytes]:
    """An upload's content type and bytes."""
    with ctx.read() as tx:
        row = tx.get(media, name)
    if row is None:
        raise NotFound("There is no such image.")
    return row.content_type, bytes(row.content)


def _reencode(content: bytes) -> bytes:
    from PIL import Image, ImageOps

    if len(content) > MAX_BYTES:
        raise InvalidInput(f"An image may be at most {MAX_BYTES // 2**20} MB.", field="image")
    try:
        with Image.open(io.BytesIO(content), formats=("JPEG", "PNG", "WEBP", "GIF")) as source:
            _check_size(*source.size)
            source.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(source)
            out = io.BytesIO()
            upright.convert("RGBA" if upright.has_transparency_data else "RGB").save(out, "WEBP", quality=85, method=2)
    except Image.DecompressionBombError:
        raise InvalidInput(_TOO_MANY_PIXELS, field="image") from None
    except (OSError, ValueError, SyntaxError):
        raise InvalidInput("That file is not a JPEG, PNG, WebP or GIF image.", field="image") from None
    return out.getvalue()


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InvalidInput(_TOO_MANY_PIXELS, field="image")
    if max(width, height) > min(width, height) * LONGEST_SIDE:  # scaled down, it would be under a pixel across
        message = f"The image is {width:,} by {height:,}. One side may be at most {LONGEST_SIDE:,} times the other."
        raise InvalidInput(message, field="image")
