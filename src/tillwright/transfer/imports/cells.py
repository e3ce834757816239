"""What a row of a file is read as."""

Cells = list[str]


class Numeric(str):
    """A workbook's number, whose point is certainly a decimal point."""

    __slots__ = ()
