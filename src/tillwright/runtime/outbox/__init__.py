"""Work that must follow a commit, and the events that cause it."""
