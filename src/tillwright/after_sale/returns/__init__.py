"""After dispatch: returns, exchanges and refunds."""
