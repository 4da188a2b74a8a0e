import pytest

from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.settings import load_settings


def test_http_is_off_by_default():
    settings = load_settings(None, {})
    assert (settings.http, settings.http_ingress) == (None, False)


@pytest.mark.parametrize(("typed", "meant"), [("true", True), ("Yes", True), ("off", False)])
def test_a_switch_is_read_as_people_type_it(tmp_path, typed, meant):
    (tmp_path / "settings.yaml").write_text(f"http_ingress: {typed}\n")
    assert load_settings(tmp_path / "settings.yaml", {}).http_ingress is meant


def test_a_switch_takes_nothing_else():
    with pytest.raises(SettingsError, match="http_ingress must be true or false, not 'maybe'"):
        load_settings(None, {"http_ingress": "maybe"})


def test_the_token_comes_from_a_flag_then_the_environment_then_the_file(tmp_path, monkeypatch):
    path = tmp_path / "settings.yaml"
    path.write_text("http_token: from-the-file\n")
    monkeypatch.setenv("HAYAKOE_HTTP_TOKEN", "")
    assert load_settings(path, {}).http_token == "from-the-file"
    monkeypatch.setenv("HAYAKOE_HTTP_TOKEN", "from-the-environment")
    assert load_settings(path, {}).http_token == "from-the-environment"
    assert load_settings(path, {"http_token": "from-a-flag"}).http_token == "from-a-flag"
    assert "from-the" not in repr(load_settings(path, {}))
