"""Gives promotions the catalog to choose their SKUs and collections from. Neither package imports the other."""

from typing import Annotated

from tillwright.catalog import spelling
from tillwright.promotions import manage
from tillwright.promotions.types import NewPromotion, Promotion
from tillwright.runtime.context import Context
from tillwright.runtime.validation import Changes, PatchOf


def create(ctx: Context, promotion: NewPromotion) -> Promotion:
    """Adds a promotion. Without a code it applies automatically."""
    return manage.create(ctx, promotion, spelling)


def update(ctx: Context, promotion_id: str, changes: Annotated[Changes, PatchOf(NewPromotion)]) -> Promotion:
    """Changes a promotion. A new limit counts the uses so far."""
    return manage.update(ctx, promotion_id, changes, spelling)
