import shutil
from types import SimpleNamespace

import pytest

from hayakoe_wyoming.web import uploads
from tests.hub import Hub
from tests.serving import eventually
from tests.voices import samples
from tests.web.site import refusal

MULTIPART = "Content-Type: multipart/form-data; boundary=cut"
FIRST_PART = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="v.aivm"\r\n\r\n'


def upload(site, files, **query):
    parts = [("file", pair) for pair in (files.items() if isinstance(files, dict) else files)]
    return site.http.post("/api/voices", files=parts, params=query)


def staged(site):
    return [*(site.engine.setup.data_dir / "uploads").glob("[!.]*/**/*")]


def test_a_voices_files_are_uploaded_and_removed(quiet_site):
    response = upload(quiet_site, samples.voice_files(), name="うちの声")
    assert (response.status_code, response.json()["name"]) == (201, "うちの声")
    assert "うちの声" in [v["name"] for v in quiet_site.http.get("/api/voices").json()["voices"]]
    assert not staged(quiet_site)
    assert quiet_site.http.delete("/api/voices", params={"name": "うちの声"}).status_code == 200
    assert not quiet_site.voice("うちの声")


def test_a_files_name_names_the_voice_and_never_a_folder(quiet_site):
    response = upload(quiet_site, {"../../桜.aivm": samples.aivm(name="さくら")})
    assert response.json() == {"name": "桜", "label": "さくら"}
    data = quiet_site.engine.setup.data_dir
    assert [*data.parent.rglob("*.aivm")] == [data / "added/桜/桜.aivm"]


def test_bad_uploads_are_explained_and_leave_nothing(quiet_site):
    before = quiet_site.http.get("/api/voices").json()
    for files, query, cause in (
        ({"v.aivm": b"not a voice"}, {}, "v.aivm"),
        ({"v.aivm": b""}, {}, "v.aivm"),
        ({"v.pth": b"pickle"}, {}, "never opened"),
        ({"notes.txt": b"text"}, {}, "holds no voice"),
        ({"v.safetensors": samples.WEIGHTS}, {}, "has no config.json"),
        ({"..": b"x"}, {}, "cannot be used"),
        ({"長" * 90: b"x"}, {}, "longer than"),
        ([("v.aivm", b"1"), ("v.aivm", b"2")], {}, "sent twice"),
        ({f"{n}.npy": b"x" for n in range(17)}, {}, "at most 16 files"),
        (samples.voice_files(), {"name": "../up"}, "cannot name a voice"),
        (samples.voice_files(), {"name": "open-jtalk-mei"}, "cannot name a voice"),
    ):
        status, message = refusal(upload(quiet_site, files, **query))
        assert status in (400, 413)
        assert cause in message
        assert not staged(quiet_site)
    assert quiet_site.http.get("/api/voices").json() == before


@pytest.mark.parametrize("body", [b"rubbish", FIRST_PART + b"no end", b"--cut\r\nno colon\r\n\r\n"])
def test_a_malformed_upload_is_refused(quiet_site, body):
    with quiet_site.raw("/api/voices", body, MULTIPART) as client:
        assert client.recv(12) == b"HTTP/1.1 400"
    assert quiet_site.http.post("/api/voices", content=body).status_code == 415


def test_the_size_is_limited_whether_declared_or_not(quiet_site, monkeypatch):
    with quiet_site.raw("/api/voices", b"", MULTIPART, length=3 << 30) as client:
        assert client.recv(12) == b"HTTP/1.1 413"
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 1 << 20)
    body, headers = iter([FIRST_PART, bytes(2 << 20)]), dict([MULTIPART.split(": ")])
    assert quiet_site.http.post("/api/voices", content=body, headers=headers).status_code == 413
    assert not staged(quiet_site)


def test_an_upload_does_not_fill_the_disk(quiet_site, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20))
    assert upload(quiet_site, {"v.aivm": bytes(2 << 20)}).status_code == 507
    assert not staged(quiet_site)


def test_one_upload_at_a_time_and_an_abandoned_one_is_deleted(quiet_site):
    with quiet_site.raw("/api/voices", FIRST_PART + bytes(1 << 20), MULTIPART, length=9 << 20):
        eventually(lambda: staged(quiet_site))
        assert upload(quiet_site, {"v.aivm": b"x"}).status_code == 429
    eventually(lambda: upload(quiet_site, {"v.aivm": b"x"}).status_code == 400)
    assert not staged(quiet_site)


def test_what_a_crash_left_is_deleted_at_the_start(own_setup, make_site):
    samples.write(own_setup.data_dir / "uploads", {"voice/v.aivm": b"half"})
    assert not staged(make_site(voices=["open-jtalk-mei"]))


def test_a_download_shows_its_progress_and_a_failing_one_can_be_ended(make_site, monkeypatch):
    with Hub() as hub:
        hub.attach(monkeypatch)
        hub.publish("owner/repo", samples.hayakoe_files("jvnv-F2-jp"))
        hub.fail(".safetensors", "stall")
        site = make_site(voices=["open-jtalk-mei"], source="hf://owner/repo")
        assert site.voice("jvnv-F2-jp")["terms"]["licence"] == "CC BY-SA 4.0"
        assert site.post("/api/voices/download", name="jvnv-F2-jp").status_code == 202
        eventually(lambda: site.voice("jvnv-F2-jp")["download"]["total_bytes"] > 1 << 20)
        assert site.voice("jvnv-F2-jp")["state"] == "downloading"
        hub.release.set()
        eventually(lambda: site.voice("jvnv-F2-jp")["state"] == "ready")

        site.post("/api/voices/download", name="jvnv-M1-jp")
        assert "jvnv-M1-jp" in eventually(lambda: site.voice("jvnv-M1-jp")["problem"])
        assert site.http.delete("/api/voices", params={"name": "jvnv-M1-jp"}).status_code == 200
        eventually(lambda: site.voice("jvnv-M1-jp")["state"] == "available")


def test_a_client_can_name_no_path_and_remove_no_users_voice(site):
    for name in (site.engine.setup.source, "../added", "hf://owner/repo"):
        assert "has no voice" in refusal(site.post("/api/voices/download", name=name))[1]
        assert site.http.delete("/api/voices", params={"name": name}).status_code == 400
    response = site.http.delete("/api/voices", params={"name": "test-voice"})
    assert "your files are never changed" in refusal(response)[1]


def test_the_status_tells_of_the_host(site):
    site.post("/api/timings", text="今日は晴れです。")
    status = site.http.get("/api/status").json()
    assert status["backend"] == site.engine.status().backend
    assert status["peak_memory_bytes"] > 50 << 20
    assert site.voice("test-voice")["speed"] > 0
