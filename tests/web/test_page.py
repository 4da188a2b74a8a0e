"""The page in real Chromium, as Home Assistant shows it: under a prefix, over plain HTTP."""

import asyncio
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright
from wyoming.tts import Synthesize

from hayakoe_wyoming.web import access
from tests.serving import PATIENCE, audio_of, exchange
from tests.sound import agreement_db, read_wav
from tests.voices import samples
from tests.web.site import PREFIX

HOST = "homeassistant.test"
OFFLINE = [
    f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND",
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-quic", "--disable-gpu", "--no-first-run", "--no-proxy-server"),
]
MARKUP = "<img src=x onerror=alert(1)>"
QUIET = {"voices": ["open-jtalk-mei"]}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=OFFLINE, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def visit(browser, make_site, monkeypatch):
    monkeypatch.setattr(access, "INGRESS_PROXY", "127.0.0.1")
    pages, faults = [], []

    def visit(view="", token=None, locale="en-GB", **changes):
        site = make_site(token, is_ingress=not token, **changes)
        url = f"http://{HOST}:{site.proxy_port}{PREFIX}"
        pages.append(
            page := browser.new_page(locale=locale, viewport={"width": 360, "height": 740})
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: url in asked.url or faults.append(asked.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url + view)
        return site, page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def over_wyoming(site, text):
    speaking = exchange(site.wyoming, [Synthesize(text).event()], "audio-stop")
    with ThreadPoolExecutor(1) as pool:  # Playwright's event loop has this thread
        return audio_of(pool.submit(asyncio.run, speaking).result()).samples


def test_a_misread_name_is_corrected_by_ear(visit):
    site, page = visit(speech={"seed": 1})
    text = "陽葵さんが来ました。"
    misread = over_wyoming(site, text)
    page.get_by_label("Text").fill(text)
    press(page, "Speak")
    expect(page.locator("#reading .pitch")).to_contain_text("サンガキマシタ")
    expect(page.locator("#reading .pitch")).not_to_contain_text("ヒマリ")

    page.get_by_label("Text").evaluate("field => field.setSelectionRange(0, 2)")
    press(page, "Fix a word")
    expect(page.get_by_label("Written")).to_have_value("陽葵")
    page.get_by_label("Reading, in kana").fill("ひまり")
    with page.expect_response("**/api/speech") as audition:
        press(page, "マ")
    assert "ヒマ'リ" in audition.value.request.post_data_json["text"]
    assert audition.value.ok
    assert not site.engine.dictionary.entries()
    press(page, "Save")
    expect(page.locator("main .notice")).to_contain_text("tts.clear_cache")
    expect(page.locator("#reading .pitch")).to_contain_text("ヒマリ")
    expect(page.locator("#reading .falls").first).to_have_text("マ")

    corrected = over_wyoming(site, text)
    wanted = site.engine.synthesize('<phoneme ph="ヒマ\'リ">陽葵</phoneme>さんが来ました。')
    assert agreement_db(corrected, wanted.samples) > 60
    assert corrected.tobytes() != misread.tobytes()
    press(page, "陽葵")
    expect(page.get_by_role("button", name="マ", pressed=True)).to_be_visible()


def test_what_is_heard_is_drawn_saved_and_copied(visit):
    site, page = visit(speech={"seed": 1})
    page.get_by_label("Text").fill("はい。晴れです。")
    page.get_by_label("Speed").fill("1.5")
    page.get_by_label("Text").press("Control+Enter")
    with page.expect_download() as download:
        press(page, "Save WAV")
    expect(page.locator("#waveform .sentence")).to_have_text(["1", "2"])
    expect(page.locator("#waveform .pause")).to_have_count(1)
    expect(page.get_by_role("button", name="Stop")).to_be_disabled()  # it has played to the end

    action = yaml.safe_load(page.locator("#action").text_content())["data"]
    wanted = site.engine.synthesize(action["message"], **action["options"])
    heard, rate = read_wav(download.value.path())
    assert rate == wanted.sample_rate
    assert agreement_db(heard, wanted.samples) > 60
    assert wanted.seconds < 0.9 * site.engine.synthesize("はい。晴れです。").seconds

    page.get_by_label("Speed").fill("1")
    page.get_by_label("Text").fill('a: "b" \\ #c\n- d\u2028\x85\x7f {{ e }}')
    assert page.evaluate("navigator.clipboard") is None
    press(page, "Copy")
    page.get_by_label("Text").clear()
    page.get_by_label("Text").press("ControlOrMeta+v")
    copied = yaml.safe_load(page.get_by_label("Text").input_value())
    assert copied["data"]["message"] == "a: \"b\" \\ #c\n- d\u2028\x85\x7f {{ '{' }}{ e }}"


def test_a_late_failure_is_shown(visit):
    _, page = visit(**QUIET)
    page.get_by_label("Text").fill("はい。" * 30 + "<break time='99s'/>")
    press(page, "Speak")
    expect(page.locator("main .notice.problem")).to_contain_text("break")
    expect(page.locator("#save-wav")).to_be_disabled()


def test_words_are_edited_by_keyboard_and_shown_as_text(visit):
    site, page = visit("#dictionary", **QUIET)
    page.get_by_role("button", name="Add a word").press("Enter")
    expect(page.get_by_label("Written")).to_be_focused()
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Tab")
    page.keyboard.insert_text("たぐ")
    page.keyboard.press("Enter")
    expect(page.locator("#words strong")).to_have_text(MARKUP)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    press(page, "Edit")
    page.get_by_label("Written").fill("札")
    page.get_by_role("button", name="Flat").press("Enter")
    expect(page.get_by_role("button", name="Flat", pressed=True)).to_be_focused()
    press(page, "Save")
    expect(page.locator("#words strong")).to_have_text("札")
    with page.expect_download() as download:
        press(page, "Export")
    [word] = json.loads(download.value.path().read_bytes()).values()
    assert (word["pronunciation"], word["accent_type"]) == ("タグ", 0)
    press(page, "Delete")
    expect(page.get_by_text("No words yet")).to_be_visible()
    page.locator("#import-file").set_input_files(download.value.path())
    expect(page.locator("#words strong")).to_have_text("札")
    assert [entry.surface for entry in site.engine.dictionary.entries()] == ["札"]


def test_a_voice_is_uploaded_shown_as_text_and_removed(visit, tmp_path):
    site, page = visit("#voices", **QUIET)
    (tmp_path / "桜.aivm").write_bytes(samples.aivm(name=MARKUP, license=f"# {MARKUP}!"))
    page.locator("#upload [type=file]").set_input_files(tmp_path / "桜.aivm")
    press(page, "Upload")
    row = page.locator("#voice-list li", has_text="桜")
    expect(row.locator("strong")).to_have_text(MARKUP)
    expect(row).to_contain_text(f"{MARKUP}!")
    page.get_by_role("link", name="Try").click()
    page.locator("[name=voice]").first.select_option(label=MARKUP)
    expect(page.locator("#action")).to_contain_text('voice: "桜"')
    page.get_by_role("link", name="Voices").click()
    row.get_by_role("button", name="Remove").click()
    expect(row).to_have_count(0)
    assert not site.voice("桜")


def test_the_token_is_asked_for_in_the_browsers_language(visit):
    site, page = visit("#status", "correct-horse-battery", "ja-JP", **QUIET)
    for token in ("wrong", "correct-horse-battery"):
        page.get_by_label("http_token").fill(token)
        with page.expect_response("**/api/status"):
            press(page, "サインイン")
    expect(page.locator("#host")).to_contain_text(f"バックエンド{site.engine.status().backend}")
    press(page, "English")
    expect(page.locator("#host")).to_contain_text("Backend")
    page.reload()
    expect(page.locator("#host")).to_contain_text("Backend")
