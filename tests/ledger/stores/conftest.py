from support.ledgers import durable, location, postgres  # noqa: F401
