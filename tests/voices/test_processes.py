"""Downloads in processes that are killed, exit, compete or run out of disk."""

import subprocess
import sys
import textwrap

import pytest

from hayakoe_wyoming.voices.library import Library, Scan
from tests.voices.samples import WEIGHTS, contents, hayakoe_files

PRELUDE = """
import pathlib, sys
from hayakoe_wyoming.voices.library import Library
library = Library(pathlib.Path(sys.argv[1]), "hf://o/r")
"""


@pytest.fixture
def library(data, hub):
    hub.publish("o/r", hayakoe_files("a"))
    return Library(data, "hf://o/r")


@pytest.fixture
def start(library, data, hub):
    processes = []

    def start(code):
        command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code), data]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(command, env=hub.env(), text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def test_after_a_kill_the_download_goes_on_from_where_it_was(library, hub, start):
    hub.fail("v.safetensors", "stall")
    child = start("library.fetch('a', lambda _, done, __: done > 2e6 and print(flush=True))")
    assert child.stdout.readline()
    assert library.scan() == Scan({}, {})
    child.kill()
    child.wait()
    assert library.fetch("a").checkpoint.read_bytes() == WEIGHTS
    assert hub.downloads[-1][2] > 1e6


def test_a_full_disk_is_freed_again_and_the_next_try_works(library, data, start):
    child = start("""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        library.fetch('a')
    """)
    last_line = child.communicate(timeout=60)[1].splitlines()[-1]
    assert "DownloadError: Cannot write" in last_line
    assert "Free some space" in last_line
    assert not any(contents(data).values())
    assert library.fetch("a").checkpoint.read_bytes() == WEIGHTS


def test_two_processes_share_one_download(hub, start):
    hub.fail("v.safetensors", "stall")
    code = "print(library.fetch('a').fingerprint)"
    children = [start(code), start(code)]
    assert hub.stalled.wait(60)
    while sum("/api/models" in request.path for request in hub.requests) < 2:
        assert all(child.poll() is None for child in children)
        hub.release.wait(0.02)
    hub.release.set()
    first, second = (child.communicate(timeout=60)[0] for child in children)
    assert first == second != ""
    assert len(hub.downloads) == 3


def test_a_download_in_a_daemon_thread_does_not_hold_up_the_exit(hub, start):
    hub.fail("v.safetensors", "stall")
    child = start("""
        import threading
        threading.Thread(target=library.fetch, args=['a'], daemon=True).start()
        input()
    """)
    assert hub.stalled.wait(60)
    child.communicate("\n", timeout=20)
    assert child.returncode == 0


def test_once_downloaded_a_start_uses_no_socket_and_imports_no_client(library, start):
    library.fetch("a")
    library.fetch_bert("onnx")
    child = start("""
        sys.addaudithook(lambda event, _: event.startswith('socket.') and print(event))
        library.fetch('a'), library.fetch_bert('onnx')
        heavy = {'huggingface_hub', 'boto3', 'ml_dtypes', 'onnx', 'torch'}
        print(heavy & set(sys.modules))
    """)
    assert child.communicate(timeout=60) == ("set()\n", "")
