"""Changes to the rows that format 0001 stored."""
