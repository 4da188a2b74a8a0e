import pytest

from tests.serving import flags, serving


@pytest.fixture(scope="package")
def server(setup):
    """With steady speech and no cache, so that the same text gives the same samples afresh."""
    steady = "--noise", 0, "--noise-w", 0, "--sdp-ratio", 0, "--cache-mb", 0
    with serving(*flags(setup), "--voice", "test-voice", *steady) as server:
        server.wait_for("Ready to speak as test-voice")
        yield server
        assert "Traceback" not in server.log
