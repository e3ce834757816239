"""What any use case runs on: storage, the outbox, time, limits and checking of input."""
