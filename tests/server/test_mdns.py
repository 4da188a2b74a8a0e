"""Runs in a network namespace of its own, so that nothing is announced on the real network."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from zeroconf import ServiceBrowser, ServiceStateChange, Zeroconf

from hayakoe_wyoming.server.mdns import SERVICE_TYPE
from tests.serving import eventually, flags, serving

ISOLATED = ["unshare", "--net", "--map-root-user"]
ADDRESS = "192.0.2.1"
NETWORK = f"""
    link set lo up
    link add near type veth peer name far
    address add {ADDRESS}/24 dev near
    link set far up
    link set near up
    route add default dev near
"""


def can_isolate():
    if not (shutil.which("unshare") and shutil.which("ip")):
        return False
    probe = subprocess.run([*ISOLATED, "ip", "-batch", "-"], input=NETWORK.encode(), check=False)
    return probe.returncode == 0


def test_the_server_is_announced_once_the_network_is_up_and_withdrawn_at_the_end(setup):
    if not can_isolate():
        pytest.skip("needs Linux network namespaces and iproute2")
    command = [*ISOLATED, sys.executable, "-m", "tests.server.test_mdns", *flags(setup)]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)


def browse(arguments):
    options = "--voice", "open-jtalk-mei", "--uri", "tcp://0.0.0.0:10200", "--zeroconf"
    names = {}

    def note(name, state_change, **_):
        names[state_change] = name

    with serving(*arguments, *options) as server:
        server.wait_for("Cannot announce")
        subprocess.run(["ip", "-batch", "-"], input=NETWORK.encode(), check=True)
        with Zeroconf([ADDRESS]) as zeroconf, ServiceBrowser(zeroconf, SERVICE_TYPE, [note]):
            name = eventually(lambda: names.get(ServiceStateChange.Added))
            service = zeroconf.get_service_info(SERVICE_TYPE, name)
            assert (service.parsed_addresses(), service.port) == ([ADDRESS], 10200)
            server.process.terminate()
            assert eventually(lambda: names.get(ServiceStateChange.Removed)) == name


if __name__ == "__main__":
    browse(sys.argv[1:])
