"""Values that know nothing of the shop's state: money, addresses, ids and the like."""
