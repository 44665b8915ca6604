"""A kit packs values only to hash them, for keys that last one run. So any form that tells them apart will do."""


def encode(value: object, *, order: str) -> bytes:
    return ascii(value).encode()
