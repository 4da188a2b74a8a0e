import socket

import pytest

from tests.server.wire import LONG, SENTENCE, connected, frame, outline
from tests.serving import PATIENCE, flags, run, serving


def test_sigterm_lets_speech_finish_and_gives_every_other_client_an_error(setup):
    opening = frame("synthesize-start"), frame("synthesize-chunk", text=SENTENCE)
    with (
        serving(*flags(setup), "--voice", "test-voice") as server,
        connected(server.uri) as idle,
        connected(server.uri) as finishing,
        connected(server.uri) as unfinished,
        connected(server.uri) as not_reading,
    ):
        not_reading.send(frame("synthesize", text=LONG)).read("audio-chunk")
        unfinished.send(*opening).read("audio-chunk")
        finishing.send(*opening).read("audio-chunk")
        server.process.terminate()

        assert "shutting down" in idle.read()[0].data["text"]
        with pytest.raises(ConnectionRefusedError), connected(server.uri):
            pass
        finishing.send(frame("synthesize-chunk", text="はい。"), frame("synthesize-stop"))
        ending = outline(finishing.read("synthesize-stopped"))
        assert ending == ["audio-chunk", "audio-stop", "synthesize-stopped"]
        assert outline(unfinished.read()) == ["audio-chunk", "error"]
        assert server.process.wait(PATIENCE) == 0
        assert outline(not_reading.read()) == ["audio-chunk", "error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--uri", "tcp://127.0.0.1"], "uri must be tcp://HOST:PORT"),
        (["--uri", "tcp://127.0.0.1:{taken}"], "Cannot listen on"),
        (["--uri", "tcp://127.0.0.1:0", "--zeroconf"], "that other hosts can reach"),
    ],
)
def test_an_unusable_address_is_named(setup, arguments, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run("serve", *flags(setup), *(a.format(taken=port) for a in arguments), text=True)
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1]
