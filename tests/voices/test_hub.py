"""Downloads through the real huggingface_hub client."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import hf_hub_download

from hayakoe_wyoming.errors import DownloadError, ModelError, UnknownVoiceError
from hayakoe_wyoming.voices.library import Library, Scan
from tests.voices.samples import BERT, WEIGHTS, aivm, config, contents, hayakoe_files, voice_files

DEFAULT = "lemondouble/hayakoe"
ORIGINAL = "ku-nlp/deberta-v2-large-japanese-char-wwm"
VOICE = "jvnv-F1-jp"
HALF = len(WEIGHTS) // 2


@pytest.fixture(autouse=True)
def _published(hub):
    hub.publish(DEFAULT, hayakoe_files(VOICE))
    files = {"vocab.txt": b"original", "config.json": b"{}", "model.safetensors": b"original"}
    hub.publish(ORIGINAL, files)


def offsets(hub):
    return [offset for _, path, offset in hub.downloads if path.endswith("v.safetensors")]


def test_the_server_satisfies_the_clients_own_downloader(tmp_path):
    path = f"pytorch/speakers/{VOICE}/v.safetensors"
    hf_hub_download(DEFAULT, path, local_dir=tmp_path, cache_dir=tmp_path / "cache")
    assert (tmp_path / path).read_bytes() == WEIGHTS


@pytest.mark.parametrize("lists_sizes", [True, False])
def test_a_first_download_takes_only_what_is_needed(library, data, hub, lists_sizes):
    hub.lists_sizes = lists_sizes
    reports = []
    voice = library.fetch(VOICE, lambda *report: reports.append(report))
    bert = library.fetch_bert("onnx")
    assert voice.checkpoint.read_bytes() == WEIGHTS
    assert voice.removable
    assert (bert.model.read_bytes(), bert.vocabulary.read_bytes()) == (b"onnx bert", b"original")
    assert [(repo, path) for repo, path, _ in hub.downloads] == [
        *((DEFAULT, path) for path in voice_files(f"pytorch/speakers/{VOICE}")),
        (DEFAULT, "onnx/bert/q8/bert_q8.onnx"),
        (ORIGINAL, "vocab.txt"),
    ]
    assert reports[-1] == ("v.safetensors", len(WEIGHTS), len(WEIGHTS))
    assert [path.name for path in data.iterdir()] == ["downloads"]


def test_without_a_callback_there_is_a_bar_on_stderr(library, capsys):
    library.fetch(VOICE)
    output = capsys.readouterr()
    assert "v.safetensors: 100%" in output.err
    assert output.out == ""


@pytest.mark.parametrize(("second", "expected"), [(None, [0, HALF]), ("no-range", [0, 0])])
def test_a_cut_connection_is_taken_up_again(library, hub, second, expected):
    hub.fail("v.safetensors", "cut", second)
    assert library.fetch(VOICE).checkpoint.read_bytes() == WEIGHTS
    assert offsets(hub) == expected


@pytest.mark.parametrize(
    ("where", "faults", "message"),
    [
        ("api", [403], "HTTP 403.*HF_TOKEN"),
        ("api", [429], "HTTP 429.*later"),
        ("api", ["portal"], "Check the connection"),
        ("config.json", [403], "HTTP 403"),
        ("config.json", ["portal"], "damaged"),
        ("v.safetensors", [429], "HTTP 429"),
        ("v.safetensors", ["portal"], "damaged"),
        ("v.safetensors", ["cut", 503], "HTTP 503"),
        ("v.safetensors", ["corrupt"], "damaged"),
    ],
)
def test_a_fault_shows_no_half_voice_and_the_next_try_works(library, hub, where, faults, message):
    hub.fail(where, *faults)
    with pytest.raises(DownloadError, match=message):
        library.fetch(VOICE)
    assert library.scan() == Scan({}, {})
    assert library.fetch(VOICE).checkpoint.read_bytes() == WEIGHTS


def test_halves_of_two_versions_are_never_joined(library, hub):
    hub.fail("v.safetensors", "cut", 503)
    with pytest.raises(DownloadError):
        library.fetch(VOICE)
    changed = WEIGHTS[: HALF - 2] + b"\0\0" + WEIGHTS[HALF:]
    hub.publish(DEFAULT, voice_files(VOICE, {"v.safetensors": changed}))
    assert library.fetch(VOICE).checkpoint.read_bytes() == changed


def test_offline_and_unanswered(library, hub, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("hayakoe_wyoming.voices.address.LISTING_SECONDS", 0.1)
        hub.fail("api", "silent")
        with pytest.raises(DownloadError, match="no answer"):
            library.fetch(VOICE)
    hub.stop()
    with pytest.raises(DownloadError, match="cannot be reached"):
        library.fetch_bert("onnx")


def test_unknown_voices_and_revisions(library, data):
    with pytest.raises(UnknownVoiceError, match=f"It has: {VOICE}"):
        library.add("nobody")
    with pytest.raises(DownloadError, match="no revision 'v9'"):
        Library(data, f"hf://{DEFAULT}@v9").fetch(VOICE)


def test_a_damaged_download_is_fetched_again(library):
    library.fetch(VOICE).checkpoint.write_bytes(b"")
    assert library.fetch(VOICE).checkpoint.read_bytes() == WEIGHTS


def test_threads_share_one_download(library, hub):
    with ThreadPoolExecutor(3) as pool:
        voices = list(pool.map(library.fetch, [VOICE] * 3))
    assert voices[0] == voices[1] == voices[2]
    assert offsets(hub) == [0]


def test_a_private_repo_needs_the_token_which_goes_nowhere_else(library, data, hub, monkeypatch):
    hub.publish("me/secret", voice_files(), token="hf_token")
    with pytest.raises(DownloadError, match="set HF_TOKEN"):
        library.add("hf://me/secret")
    monkeypatch.setenv("HF_TOKEN", "hf_token")
    assert [voice.name for voice in library.add("hf://me/secret")] == ["secret"]
    assert {"authorization" in r.headers for r in hub.requests if r.to_cdn} == {False}
    assert not any(b"hf_token" in content for content in contents(data).values())


def test_a_plain_repo_gives_its_playable_voices(library, hub, caplog):
    old = voice_files("old", {"config.json": config(version="1.3")})
    hub.publish("o/r", voice_files("new-jp") | old | {"aivis/声 1.aivm": aivm(), "x.aivmx": b""})
    assert {voice.name for voice in library.add("https://huggingface.co/o/r")} == {"new-jp", "声 1"}
    assert "hf://o/r/old/config.json: this is not a JP-Extra" in caplog.text
    assert ("o/r", "old/v.safetensors", 0) not in hub.downloads


@pytest.mark.parametrize(
    ("link", "checkpoint"),
    [
        ("tree/dev/a", "a_s2.safetensors"),
        ("blob/dev/a/config.json", "a_s2.safetensors"),
        ("resolve/dev/a/v.safetensors?download=true", "v.safetensors"),
    ],
)
def test_a_link_picks_one_voice(library, hub, link, checkpoint):
    files = voice_files("a", {"a_s2.safetensors": WEIGHTS}) | voice_files("ab")
    hub.publish("o/r", files, revision="dev")
    [voice] = library.add(f"https://huggingface.co/o/r/{link}")
    assert (voice.name, voice.checkpoint.name) == ("a", checkpoint)


def test_a_repos_paths_stay_out_of_ours(library, hub, tmp_path):
    hub.publish("o/r", voice_files("../../../out") | voice_files("a\\b"))
    with pytest.raises(ModelError, match="cannot name a voice"):
        library.add("hf://o/r")
    assert not any(contents(tmp_path).values())


def test_an_added_voice_returns_after_a_restore_without_downloads(library, data, hub):
    hub.publish("o/r", voice_files("a"))
    library.add("hf://o/r")
    shutil.rmtree(data / "downloads")
    assert Library(data).fetch("a").checkpoint.read_bytes() == WEIGHTS
    library.remove("a")
    with pytest.raises(UnknownVoiceError):
        library.fetch("a")


def test_naming_another_revision_replaces_the_download_if_it_can(data, hub):
    hub.publish("o/r", voice_files("a"))
    renamed = {"config.json": config(data={"style2id": {"新": 0}})}
    hub.publish("o/r", voice_files("a", renamed), revision="v2")
    Library(data, "hf://o/r").fetch("a")
    hub.fail("v.safetensors", 503)
    assert "Neutral" in Library(data, "hf://o/r@v2").fetch("a").styles
    assert "新" in Library(data, "hf://o/r@v2").fetch("a").styles
    hub.requests.clear()
    assert "新" in Library(data, "hf://o/r@v2").fetch("a").styles
    assert "新" in Library(data).fetch("a").styles
    assert hub.requests == []


def test_bert_comes_from_the_source_if_it_has_one_and_then_serves_any(data, hub):
    hub.publish("o/r", BERT | {"onnx/bert/q8/bert_q8.onnx": b"theirs"})
    bert = Library(data, "hf://o/r").fetch_bert("onnx")
    assert (bert.model.read_bytes(), bert.vocabulary.read_bytes()) == (b"theirs", b"[PAD]\n")
    assert Library(data).bert("onnx") == bert


def test_bert_comes_from_the_default_only_when_the_source_has_none(data, hub):
    hub.publish("o/r", voice_files())
    library = Library(data, "hf://o/r")
    hub.fail("api", 503)
    with pytest.raises(DownloadError, match="hf://o/r"):
        library.fetch_bert("onnx")
    assert library.bert("onnx") is None
    assert library.fetch_bert("onnx").model.read_bytes() == b"onnx bert"


@pytest.mark.parametrize("has_safetensors", [True, False])
def test_bert_for_torch_is_never_a_pickle(library, hub, has_safetensors):
    if not has_safetensors:
        hub.publish(DEFAULT, {k: v for k, v in BERT.items() if not k.endswith("safetensors")})
    folder = library.fetch_bert("torch").model
    assert {path.name: content for path, content in contents(folder).items()} == {
        "config.json": b"{}",
        "model.safetensors": b"torch bert" if has_safetensors else b"original",
    }
