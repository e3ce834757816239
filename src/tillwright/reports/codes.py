"""Whether a promotion has any use left."""

from sqlalchemy import bindparam, false, select

from tillwright.promotions.tables import codes, promotions
from tillwright.runtime.context import Context

_ANY = select(codes.c.code).where(codes.c.promotion_id == bindparam("promotion")).limit(1)
_UNTAKEN = _ANY.where(codes.c.taken == false())


def is_used_up(ctx: Context, promotion_id: str) -> bool:
    """Whether orders and open checkouts have taken all its uses, or all its single-use codes."""
    with ctx.read() as tx:
        if (row := tx.get(promotions, promotion_id)) is None:
            return False
        if row.spec.max_uses and row.slots_taken >= row.spec.max_uses:
            return True
        return bool(
            row.spec.requires_code and tx.one(_ANY, promotion=row.id) and not tx.one(_UNTAKEN, promotion=row.id)
        )
