"""Gift cards and store credit: a way to pay, whose balance is the sum of a ledger."""
