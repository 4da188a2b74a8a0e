"""Announces the server on the local network, for a Home Assistant without a Supervisor."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from ipaddress import IPv4Address
from urllib.parse import urlsplit

from hayakoe_wyoming.errors import SettingsError

_LOGGER = logging.getLogger(__name__)

SERVICE_TYPE = "_wyoming._tcp.local."
_MDNS_GROUP = "224.0.0.251", 5353
_RETRY_SECONDS = 5.0


@asynccontextmanager
async def announced(uri: str) -> AsyncIterator[None]:
    """Speech does not wait for the announcement, nor depend on it."""
    task = asyncio.create_task(_keep_trying(*_reachable_address(uri)))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def _reachable_address(uri: str) -> tuple[IPv4Address, int]:
    url = urlsplit(uri)
    try:
        host = IPv4Address(url.hostname)
    except ValueError:
        host = None
    if not host or host.is_loopback or not url.port:
        raise SettingsError(
            f"zeroconf needs an IPv4 address that other hosts can reach, not {uri}. "
            "Set uri to tcp://0.0.0.0:10200."
        )
    return host, url.port


async def _keep_trying(host: IPv4Address, port: int) -> None:
    """At boot the network may come up after the server."""
    level = logging.WARNING
    while True:
        try:
            await _announce(_outward_address() if host.is_unspecified else str(host), port)
        except Exception as error:
            _LOGGER.log(level, "Cannot announce over mDNS; trying again later. %r", error)
            level = logging.DEBUG
        await asyncio.sleep(_RETRY_SECONDS)


async def _announce(address: str, port: int) -> None:
    """Until cancelled, and then withdraws the announcement."""
    from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf  # slow to load, seldom needed

    # Home Assistant knows a server again by this name, so it must outlast a restart.
    name = f"hayakoe-{socket.gethostname().partition('.')[0][:40]}-{port}"
    service = AsyncServiceInfo(
        SERVICE_TYPE, f"{name}.{SERVICE_TYPE}", port, parsed_addresses=[address]
    )
    async with AsyncZeroconf([address]) as zeroconf:
        await (await zeroconf.async_register_service(service, allow_name_change=True))
        _LOGGER.info("Announced %s:%d over mDNS as %s", address, port, service.get_name())
        await asyncio.Future()


def _outward_address() -> str:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(_MDNS_GROUP)  # only picks a route; nothing is sent
        return str(probe.getsockname()[0])
