"""An order's money: captures, credit notes, refunds and disputes."""
