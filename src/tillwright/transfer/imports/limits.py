"""How large an imported file may be."""

from tillwright.errors import InvalidInput
from tillwright.transfer.imports.report import unreadable

MAX_ROWS = 300_000
MAX_COLUMNS = 2_000
MAX_CELL = 2**20  # characters
MAX_ROW = 4 * MAX_CELL
# Where a spreadsheet ends. Rows and cells that hold nothing may go this far.
LAST_ROW, LAST_COLUMN = 2**20, 2**14

MAX_EXPANDED_BYTES = 400 * 2**20
MAX_EXPANSION = 200  # times a workbook's own size; ordinary ones unpack to about 10
ANY_EXPANSION_BYTES = 10 * 2**20
MAX_SHARED_TEXTS = 5_000_000


def too_many_columns(row: int) -> InvalidInput:
    return unreadable(f"The file has more than {MAX_COLUMNS:,} columns. Delete those not needed.", row)
