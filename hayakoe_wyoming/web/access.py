"""Where the server listens, and whom it answers."""

import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web

from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.web.messages import RequestError

INGRESS_PROXY = "172.30.32.2"
_TOKEN = re.compile("[!-~]{12,}")


@dataclass(frozen=True)
class Access:
    host: str
    port: int
    token: str | None = field(repr=False)
    is_ingress: bool

    @staticmethod
    def checked(address: str, token: str | None = None, is_ingress: bool = False) -> "Access":
        host, port = _split(address.removeprefix("http://"))
        if not host or port is None:
            raise SettingsError(f"http must be HOST:PORT, as in 127.0.0.1:8099, not {address!r}.")
        if is_ingress:
            return Access(host, port, None, is_ingress)
        if token and not _TOKEN.fullmatch(token):
            raise SettingsError("http_token must be 12 or more ASCII characters, with no spaces.")
        if not token and not _is_loopback(host):
            raise SettingsError(
                f"Other machines could reach the page on {host}. Set http_token, or use 127.0.0.1."
            )
        return Access(host, port, token, is_ingress)

    def check_client(self, request: web.Request) -> None:
        if self.is_ingress:
            if request.remote != INGRESS_PROXY:
                raise RequestError("Open this page from Home Assistant.", 403)
        # A site that points its own name at loopback would otherwise count as this origin.
        elif not self.token and not _is_loopback(_split(request.host)[0]):
            raise RequestError("Use 127.0.0.1 or localhost. Other names need http_token.", 403)

    def check_api_client(self, request: web.Request) -> None:
        if self._is_from_another_site(request):
            raise RequestError("Requests from other sites' pages are refused.", 403)
        if self.token:
            scheme, _, given = request.headers.get("Authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.encode(errors="replace"), self.token.encode())
            if scheme.lower() != "bearer" or not is_right:
                raise RequestError("Send http_token as `Authorization: Bearer TOKEN`.", 401)

    def _is_from_another_site(self, request: web.Request) -> bool:
        """The browser's own verdict holds behind any proxy, but is not sent over plain HTTP."""
        if verdict := request.headers.get("Sec-Fetch-Site"):
            return verdict not in ("same-origin", "none")
        origin = request.headers.get("Origin")
        # Under ingress the origin is Home Assistant's, whose session cookie no other site can use.
        if origin is None or self.is_ingress:
            return False
        return origin.partition("://")[2].lower() != request.host.lower()


def _split(address: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        url = urlsplit(f"//{address}")
        return url.hostname or "", url.port
    return "", None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
