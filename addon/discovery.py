"""Tells the Supervisor where the server listens, so that Home Assistant offers to add it."""

import logging
import os
import socket
import time
from urllib.parse import urlsplit

import httpx2

_LOGGER = logging.getLogger(__name__)
_TIMEOUT_SECONDS = 10.0
_FIRST_RETRY_SECONDS = 0.5
_LAST_RETRY_SECONDS = 60.0


def announce(uri: str, token: str) -> None:
    """Returns only once the Supervisor, which may be restarting, has accepted."""
    address = f"tcp://{socket.gethostname()}:{urlsplit(uri).port}"
    delay, reported = _FIRST_RETRY_SECONDS, None
    while failure := _post(address, token):
        if failure != reported:
            _LOGGER.warning("Discovery failed; trying again later. %s", failure)
        reported = failure
        time.sleep(delay)
        delay = min(delay * 2, _LAST_RETRY_SECONDS)
    _LOGGER.info("Told Home Assistant about %s", address)


def _post(address: str, token: str) -> str | None:
    """Why it failed, if it did."""
    try:
        reply = httpx2.post(
            f"{os.environ.get('SUPERVISOR_API', 'http://supervisor')}/discovery",
            json={"service": "wyoming", "config": {"uri": address}},
            headers={"Authorization": f"Bearer {token}"},
            timeout=_TIMEOUT_SECONDS,
            trust_env=False,  # the token must not go to a proxy
        )
    except httpx2.HTTPError as error:
        return f"The Supervisor cannot be reached: {error}"
    return None if reply.is_success else f"The Supervisor answered {reply.status_code}."
