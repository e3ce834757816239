"""Works out which product and variant each row is, and gives a SKU to those that lack one of their own."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from tillwright.catalog import stored_products
from tillwright.catalog.search import slugify
from tillwright.catalog.types import Product
from tillwright.runtime.db import Tx
from tillwright.transfer.imports.drafts import ProductDraft, VariantDraft
from tillwright.transfer.imports.sheet import Sheet
from tillwright.values.folding import without_case
from tillwright.values.ids import new_id


class Identifier:
    """Takes a file's products in order, a batch at a time, setting their ids, slugs and SKUs."""

    def __init__(self, sheet: Sheet, drafts: Sequence[ProductDraft], *, by_options: bool) -> None:
        self._sheet, self._by_options = sheet, by_options
        uses = Counter(variant.sku for draft in drafts for variant in draft.variants)
        self._doubtful = {"", *(sku for sku, count in uses.items() if count > 1)}
        self._made: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._slugs = {draft.slug for draft in drafts if draft.slug}
        self._next_suffix: dict[str, int] = {}

    def settle(self, tx: Tx, batch: Sequence[ProductDraft]) -> None:
        at_address = {
            product.slug: product for product in stored_products.by_slugs(tx, (d.slug for d in batch if d.slug))
        }
        spares = {v.row: self._spare(d, v) for d in batch for v in d.variants if v.sku in self._doubtful}
        owners = stored_products.owners(tx, [*spares.values(), *(v.sku for draft in batch for v in draft.variants)])
        for draft in batch:
            existing = at_address.get(draft.slug or "")
            known = _by_options(existing, draft) if existing and self._by_options else {}
            known |= {
                v.row: spares[v.row] for v in draft.variants if v.row not in known and spares.get(v.row) in owners
            }
            if not draft.slug:
                skus = (known.get(variant.row, variant.sku) for variant in draft.variants)
                draft.id = next((owners[sku] for sku in skus if sku in owners and sku not in self._taken), "")
            elif existing:
                draft.id = existing.id
            draft.is_new = not draft.id
            draft.id = draft.id or new_id("prod")
            self._taken.update(known.values())
            for variant in draft.variants:
                free = variant.sku and variant.sku not in self._taken and owners.get(variant.sku, draft.id) == draft.id
                sku = known.get(variant.row) or (free and variant.sku) or spares.get(variant.row)
                self._give(variant, sku or self._spare(draft, variant), is_free=bool(free))
        self._address(tx, [draft for draft in batch if draft.is_new and not draft.slug])

    def _give(self, variant: VariantDraft, sku: str, *, is_free: bool) -> None:
        self._taken.add(sku)
        if sku == variant.sku:
            return
        if not variant.sku:
            message = f"It has no SKU, so it goes by {sku}."
        elif is_free and variant.sku not in self._doubtful:
            message = f"It keeps the SKU {sku}, which its stock and orders refer to, and not {variant.sku}."
        else:
            message = f"Another variant has the SKU {variant.sku}, so this one goes by {sku}."
        if self._sheet.has("sku") or not self._by_options:
            self._sheet.mention(variant.row, "sku", message)
        variant.sku = sku

    def _spare(self, draft: ProductDraft, variant: VariantDraft) -> str:
        """Made from what the variant is, not where it stands, so that every import gives the same one."""
        parts = (draft.slug or draft.fields.get("title", ""), *variant.choices)
        identity = "\n".join((variant.sku, *parts))
        self._made[identity] += 1
        digest = hashlib.sha256(f"{identity}\n{self._made[identity]}".encode()).hexdigest()[:8]
        return f"{(variant.sku or slugify(' '.join(parts)))[:80]}-{digest}"

    def _address(self, tx: Tx, homeless: list[ProductDraft]) -> None:
        while homeless:
            for draft in homeless:
                wanted = draft.slug = slugify(draft.fields.get("title", ""))
                while draft.slug in self._slugs:
                    suffix = self._next_suffix[wanted] = self._next_suffix.get(wanted, 1) + 1
                    draft.slug = f"{wanted}-{suffix}"
                self._slugs.add(draft.slug)
            used = {product.slug for product in stored_products.by_slugs(tx, (draft.slug or "" for draft in homeless))}
            homeless = [draft for draft in homeless if draft.slug in used]


def folded(choices: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(without_case, choices))


def skus_by_choices(product: Product) -> dict[tuple[str, ...], str]:
    """Leaves out variants that their option values do not tell apart."""
    choices = [folded(variant.options.values()) for variant in product.variants]
    uses = Counter(choices)
    return {each: variant.sku for each, variant in zip(choices, product.variants, strict=True) if uses[each] == 1}


def _by_options(existing: Product, draft: ProductDraft) -> dict[int, str]:
    """The SKU that each row's variant has in the shop."""
    skus = skus_by_choices(existing)
    return {variant.row: sku for variant in draft.variants if (sku := skus.pop(folded(variant.choices), None))}
