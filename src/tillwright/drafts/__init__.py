"""Orders that staff put together. A draft is a cart with their terms, and becomes an order through checkout."""
