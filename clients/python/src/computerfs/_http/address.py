"""Where a server is."""

import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from .._paths import escape


@dataclass(frozen=True, kw_only=True)
class Address:
    url: str
    socket_path: str | None = None
    host: str = "localhost"
    port: int = 80
    authority: str = "localhost"
    """The Host header."""
    prefix: str = ""
    """The path under which a proxy has the routes."""
    tls: ssl.SSLContext | None = None


def parse_address(url: str, tls: ssl.SSLContext | None) -> Address:
    """Its errors do not repeat the URL, which may be a token in the wrong place."""
    parts = urlsplit(url)
    if tls is not None and parts.scheme != "https":
        raise ValueError("ssl_context needs a URL that starts with https://")
    if parts.scheme == "unix" and parts.path:
        return Address(url=url, socket_path=url.partition(":")[2])
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("the URL must be http://HOST, https://HOST or unix:PATH")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("the URL may have no user, password, query or fragment")
    secure = parts.scheme == "https"
    if secure and tls is None:
        tls = ssl.create_default_context()
    host = parts.hostname.encode("idna").decode()
    authority = f"[{host}]" if ":" in host else host
    port = 443 if secure else 80
    if parts.port is not None:
        port = parts.port
        authority += f":{port}"
    prefix = escape(parts.path.rstrip("/"), safe="/%")
    return Address(
        url=f"{parts.scheme}://{authority}{prefix}", host=host, port=port, authority=authority, prefix=prefix, tls=tls
    )
