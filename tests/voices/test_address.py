from pathlib import Path

import pytest

from hayakoe_wyoming.errors import SettingsError
from hayakoe_wyoming.voices.address import HubAddress, S3Address, parse_address

ADDRESSES = {
    "hf://o/r": HubAddress("o/r", "main", ""),
    " HF://o/r.v2/ \n": HubAddress("o/r.v2", "main", ""),
    "hf://o/r@v1.0": HubAddress("o/r", "v1.0", ""),
    "hf://o/r@refs/pr/3/a": HubAddress("o/r", "refs/pr/3", "a"),
    "hf://models/o/r/a b": HubAddress("o/r", "main", "a b"),
    "https://huggingface.co/o/r/": HubAddress("o/r", "main", ""),
    "https://huggingface.co/o/r.git": HubAddress("o/r", "main", ""),
    "huggingface.co/o/r?not-for-all-audiences=true": HubAddress("o/r", "main", ""),
    "https://hf.co/o/r#usage": HubAddress("o/r", "main", ""),
    "https://huggingface.co/o/r/tree/dev/a/b": HubAddress("o/r", "dev", "a/b"),
    "https://huggingface.co/o/r/tree/refs%2Fpr%2F1": HubAddress("o/r", "refs/pr/1", ""),
    "https://huggingface.co/o/r/blob/main/%E5%A3%B0.aivm": HubAddress("o/r", "main", "声.aivm"),
    "https://huggingface.co/o/r/resolve/c0/a.aivm?download=true": HubAddress("o/r", "c0", "a.aivm"),
    "s3://bucket": S3Address("bucket", ""),
    "s3://bucket/a/b/": S3Address("bucket", "a/b"),
    "file:///srv/my%20voices": Path("/srv/my voices"),
    "~/voices": Path.home() / "voices",
    "models/../voices": Path.cwd() / "voices",
}


@pytest.mark.parametrize(("text", "address"), ADDRESSES.items())
def test_sources_as_people_type_them(text, address):
    assert parse_address(text) == address
    assert parse_address(str(address)) == address


@pytest.mark.parametrize(
    "text",
    [
        "",
        "hf://owner",
        "s3://",
        "https://huggingface.co/spaces/o/r",
        "https://huggingface.co.example.com/o/r",
        "https://me:secret@example.com/a.aivm?token=secret",
    ],
)
def test_other_text_is_refused_without_showing_secrets(text):
    with pytest.raises(SettingsError, match="is not a source") as raised:
        parse_address(text)
    assert "secret" not in str(raised.value)
