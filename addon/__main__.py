"""Runs `hayakoe-wyoming` with a container's defaults: `serve`, unless another command is named."""

import logging
import os
import sys
import threading
from pathlib import Path

from addon import discovery, health
from hayakoe_wyoming.cli.main import main

_OPTIONS = "/data/options.json"
_SHARED_VOICES = Path("/share/hayakoe")
_DOCKER = {"uri": "tcp://0.0.0.0:10200", "data_dir": "/data"}
_ADD_ON = {**_DOCKER, "http": "0.0.0.0:8099", "http_ingress": True}


def run(arguments: list[str]) -> None:
    logging.getLogger("addon").setLevel("INFO")
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    if token := os.environ.get("SUPERVISOR_TOKEN"):
        _run_add_on(arguments, token)
    else:
        main(arguments, _DOCKER, health.record_address)


def _run_add_on(arguments: list[str], token: str) -> None:
    def when_listening(uri: str) -> None:
        health.record_address(uri)
        threading.Thread(target=discovery.announce, args=(uri, token), daemon=True).start()

    command, *flags = arguments
    # /share is read-only here, and a folder of voices that is named must exist.
    shared = [str(_SHARED_VOICES)] if _SHARED_VOICES.is_dir() else []
    defaults = {**_ADD_ON, "voices_dirs": shared}
    main([command, "--config", _OPTIONS, *flags], defaults, when_listening)


if __name__ == "__main__":
    run(sys.argv[1:])
