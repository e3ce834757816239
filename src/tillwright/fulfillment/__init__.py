"""An order's goods: packing and sending them. It knows nothing of money."""
