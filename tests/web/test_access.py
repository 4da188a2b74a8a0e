import os
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest

from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.web import access
from hayakoe_wyoming.web.access import Access
from tests.serving import PATIENCE, flags, run, serving

TOKEN = "correct-horse-battery"
WORD = {"surface": "納戸", "reading": "なんど"}
QUIET = {"voices": ["open-jtalk-mei"]}


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "192.0.2.1", "nas.test", "127.0.0.1.test"])
def test_a_bind_beyond_loopback_needs_a_token_or_ingress(host):
    with pytest.raises(SettingsError, match="Set http_token"):
        Access.checked(f"{host}:8099")
    assert Access.checked(f"{host}:8099", TOKEN).token == TOKEN
    assert Access.checked(f"{host}:8099", is_ingress=True).is_ingress


@pytest.mark.parametrize("address", ["localhost:80", "[::1]:80", "http://127.0.0.1:80/"])
def test_loopback_needs_neither(address):
    assert Access.checked(address).port == 80


@pytest.mark.parametrize("address", ["8099", ":8099", "localhost", "localhost:99999", "[::1"])
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(SettingsError, match="http must be HOST:PORT"):
        Access.checked(address, TOKEN)


@pytest.mark.parametrize("token", ["short", "合言葉" * 5, "two words of some length"])
def test_a_token_must_be_long_and_fit_a_header(token):
    with pytest.raises(SettingsError, match="12 or more ASCII"):
        Access.checked("127.0.0.1:0", token)


def test_a_foreign_origin_or_host_changes_nothing(quiet_site):
    for headers in (
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.test", "Origin": "http://other.test", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.other.test"},
    ):
        assert quiet_site.http.post("/api/words", json=WORD, headers=headers).status_code == 403
        assert quiet_site.http.get("/api/words", headers=headers).status_code == 403
    assert not quiet_site.engine.dictionary.entries()
    own = {"Origin": quiet_site.url}
    assert quiet_site.http.post("/api/words", json=WORD, headers=own).status_code == 200


def test_a_token_guards_all_but_the_static_files(make_site):
    http = make_site(TOKEN, **QUIET).http
    assert [http.get(path).status_code for path in ("/", "/static/main.js")] == [200, 200]
    for given in ("", "Bearer wrong", TOKEN, f"Basic {TOKEN}", "Bearer 合言葉".encode()):
        assert http.get("/api/status", headers={"Authorization": given}).status_code == 401
    assert http.post("/v1/audio/speech", json={"input": "はい"}).status_code == 401
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "nas.test"}
    assert http.get("/api/status", headers=right).status_code == 200
    foreign = right | {"Origin": "http://other.test"}
    assert http.post("/api/words", json=WORD, headers=foreign).status_code == 403


def test_ingress_accepts_only_the_proxy(make_site, monkeypatch):
    http = make_site(is_ingress=True, **QUIET).http
    claim = {"X-Forwarded-For": access.INGRESS_PROXY, "X-Ingress-Path": "/api/hassio_ingress/a"}
    for path in ("/", "/static/main.js", "/api/status"):
        assert http.get(path, headers=claim).status_code == 403
    monkeypatch.setattr(access, "INGRESS_PROXY", "127.0.0.1")
    proxied = {"Host": "addon.test:8099", "Origin": "http://homeassistant.test:8123"}
    assert http.post("/api/words", json=WORD, headers=proxied).status_code == 200
    assert http.get("/api/words", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_only_the_pages_files_are_served_and_with_a_policy(quiet_site):
    http = quiet_site.http
    assert "default-src 'none'" in http.get("/").headers["Content-Security-Policy"]
    for path in ("/static/%2e%2e/app.py", "/static/..%2fapp.py", "/static/", "/nothing"):
        assert http.get(path).status_code in (403, 404)


def test_the_command_serves_the_page_and_stops_cleanly(own_setup):
    common = [*flags(own_setup), "--voice", "open-jtalk-mei"]
    environment = os.environ | {"HAYAKOE_HTTP_TOKEN": TOKEN}
    with serving(*common, "--http", "127.0.0.1:0", env=environment) as server:
        url = server.wait_for(r"The page is at (\S+)")[1]
        with httpx2.Client(base_url=url, trust_env=False) as http:
            assert http.get("/api/voices").status_code == 401
            answer = http.get("/api/voices", headers={"Authorization": f"Bearer {TOKEN}"})
            assert answer.json()["voices"][0]["name"] == "open-jtalk-mei"
            taken = run("serve", *common, "--uri", "stdio://", "--http", urlsplit(url).netloc)
            assert f"Cannot listen on {url}" in taken.stderr.decode()
            server.process.send_signal(signal.SIGTERM)
            assert server.process.wait(PATIENCE) == 0
    assert TOKEN not in server.log


def test_nothing_of_http_is_imported_until_it_is_used():
    script = (
        "import sys, hayakoe_wyoming.cli.main; assert 'aiohttp' not in sys.modules;"
        "import hayakoe_wyoming.web.app; assert 'lameenc' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
