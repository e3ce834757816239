"""A database of a test's own, on the shared PostgreSQL server."""

import uuid
from contextlib import contextmanager

import psycopg


@contextmanager
def postgres_database(server, template="template1"):
    name = f"shop_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield f"{server.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
