"""The address at which people reach the server."""

import ipaddress
from urllib.parse import urlsplit

from msgspec import Struct

from judge.model.errors import Diagnostic, InputError

DEFAULT_PORT = 8000


class Address(Struct, frozen=True, kw_only=True):
    origin: str  # such as https://judge.example.edu
    host: str
    prefix: str = ""  # the sub-path, such as /cs1

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            parts, port = urlsplit(""), None
        is_plain = url.isascii() and not (parts.query or parts.fragment or parts.username or "%" in parts.path)
        if not (is_plain and parts.scheme in ("http", "https") and parts.hostname):
            fix = "write it as students would, such as https://judge.example.edu/cs1"
            raise InputError(Diagnostic(f"cannot use {url}", key="--url", fix=fix))
        host = _bracketed(parts.hostname)
        is_usual = port in (None, {"http": 80, "https": 443}[parts.scheme])
        origin = f"{parts.scheme}://{host}" if is_usual else f"{parts.scheme}://{host}:{port}"
        return cls(origin=origin, host=host, prefix=parts.path.rstrip("/"))

    @classmethod
    def local(cls, host: str = "127.0.0.1", port: int = DEFAULT_PORT) -> "Address":
        return cls.parse(f"http://{_bracketed(host)}:{port}")

    @property
    def url(self) -> str:
        return f"{self.origin}{self.prefix}/"

    @property
    def is_https(self) -> bool:
        return self.origin.startswith("https:")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
