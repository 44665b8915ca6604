"""Facts of the Kattis format that import and export share."""

# Ours, with the format's codes for each; export uses the first.
LANGUAGE_CODES = {
    "python": ("python3", "python3numpy"),
    "pypy": ("python3",),
    "c": ("c", "cgmp"),
    "cpp": ("cpp", "cppgmp"),
    "java": ("java", "javaalgs4"),
}


def language_codes(language: str) -> tuple[str, ...]:
    return LANGUAGE_CODES.get(language, (language,))


def file_name(name: str) -> str:
    """The nearest name that the format allows, which also needs no quoting in a pattern or a command."""
    plain = "".join(c if c.isascii() and (c.isalnum() or c in "_.-") else "_" for c in name)
    plain = plain[-100:]
    return f"_{plain}" if not plain or plain.startswith((".", "-")) else plain


def unique(name: str, taken: set[str]) -> str:
    """The name, with a number before its suffix if need be. It is added to `taken`."""
    stem, dot, suffix = name.partition(".")
    chosen, number = name, 1
    while chosen.casefold() in taken:
        number += 1
        chosen = f"{stem}_{number}{dot}{suffix}"
    taken.add(chosen.casefold())
    return chosen
