"""Adds a Wyoming server to a throw-away Home Assistant, and speaks through it.

Run by script/test-home-assistant. Only Home Assistant's web server is replaced.
"""

import argparse
import asyncio
import logging
import struct
import tempfile
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock, patch

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import tts
from homeassistant.const import __version__
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component

MESSAGE = "おはようございます。気温は23.5℃です。"
HTTP = "homeassistant.components.http"
WAV_HEADER_BYTES = 44


@asynccontextmanager
async def home_assistant():
    server = {name: AsyncMock() for name in ("async_bind", "start", "stop")}
    with (
        tempfile.TemporaryDirectory() as folder,
        patch(f"{HTTP}.async_get_source_ip", AsyncMock(return_value="127.0.0.1")),
        patch.multiple(f"{HTTP}.HomeAssistantHTTP", create=True, **server),
    ):
        hass = core.HomeAssistant(folder)
        try:
            hass.config.skip_pip = True
            loader.async_setup(hass)
            hass.config_entries = config_entries.ConfigEntries(hass, {})
            await loader.async_get_custom_components(hass)
            await bootstrap.async_load_base_functionality(hass)
            hass.auth = await auth.auth_manager_from_config(hass, [], [])
            for domain in ("homeassistant", "wyoming"):
                assert await async_setup_component(hass, domain, {}), f"cannot set up {domain}"
            await async_process_ha_core_config(hass, {"language": "ja"})
            await hass.async_start()
            yield hass
        finally:
            await hass.async_stop(force=True)


async def add_server(hass, port):
    """Fills in the "Add integration" form, and gives the new entity."""
    flows = hass.config_entries.flow
    form = await flows.async_init("wyoming", context={"source": "user"})
    result = await flows.async_configure(form["flow_id"], {"host": "127.0.0.1", "port": port})
    assert result["type"] == "create_entry", result.get("errors") or result.get("reason")
    await hass.async_block_till_done()
    [entity] = hass.states.async_entity_ids("tts")
    return entity


async def in_pieces(message):
    for start in range(0, len(message), 3):
        yield message[start : start + 3]
        await asyncio.sleep(0.01)


async def speak(hass, entity, voice, *, is_streamed):
    """Gives the seconds of audio."""
    stream = tts.async_create_stream(
        hass, entity, "ja", {"preferred_format": "wav", "voice": voice}
    )
    if is_streamed:
        stream.async_set_message_stream(in_pieces(MESSAGE))
    else:
        stream.async_set_message(MESSAGE)
    wav = b"".join([part async for part in stream.async_stream_result()])
    assert wav.startswith(b"RIFF") and any(wav[WAV_HEADER_BYTES:]), "no sound"
    [bytes_per_second] = struct.unpack_from("<I", wav, 28)
    return (len(wav) - WAV_HEADER_BYTES) / bytes_per_second


async def check(port, voice):
    async with home_assistant() as hass, asyncio.timeout(300):
        entity = await add_server(hass, port)
        engine = tts.get_engine_instance(hass, entity)
        voices = [listed.voice_id for listed in engine.async_get_supported_voices("ja")]
        print(f"Home Assistant {__version__} lists for {entity}: {', '.join(voices)}")
        voice = voice or next((name for name in voices if ":" in name), voices[0])
        assert voice in voices, f"{voice} is not listed"
        assert engine.async_supports_streaming_input()
        whole = await speak(hass, entity, voice, is_streamed=False)
        streamed = await speak(hass, entity, voice, is_streamed=True)
        print(f"{voice} spoke for {whole:.2f} s whole, and for {streamed:.2f} s streamed.")
        assert 0.7 < whole / streamed < 1.4, "text was lost or repeated"
        try:
            await speak(hass, entity, "no-such-voice", is_streamed=False)
        except HomeAssistantError as error:
            print(f"An unknown voice fails, as it should: {error}")
        else:
            raise AssertionError("an unknown voice did not fail")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--port", type=int, default=10200)
    parser.add_argument("--voice", help="default: the first style that is listed as a voice")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    logging.getLogger("haffmpeg").setLevel(logging.CRITICAL)  # WAV needs no ffmpeg
    asyncio.run(check(arguments.port, arguments.voice))
