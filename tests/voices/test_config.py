import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.errors import ModelError
from hayakoe_wyoming.voices.config import Architecture, parse_config
from tests.voices.samples import config


def test_missing_keys_take_the_jp_extra_defaults():
    parsed = parse_config(b"{}", "config.json")
    assert parsed.architecture == Architecture(
        192, 192, 768, 2, 6, 3, 512, 1, (3, 7, 11), ((1, 3, 5),) * 3,
        (8, 8, 2, 2, 2), (16, 16, 8, 2, 2), 512, True, 512, 44100,
    )  # fmt: skip
    assert parsed.styles == {"Neutral": 0}


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + config(),
        json.dumps(json.loads(config()), indent="\t").replace("\n", "\r\n").encode(),
        config(data={"use_jp_extra": False}),  # HayaKoe writes this into JP-Extra configs
        config(data={"sampling_rate": 44100.0}, model={"resblock": 1}),
    ],
    ids=["bom", "crlf", "flag", "number types"],
)
def test_other_spellings_mean_the_same(content):
    assert parse_config(content, "a") == parse_config(config(), "b")


@pytest.mark.parametrize(
    ("style2id", "order"),
    [
        ({"怒り": 1, "ノーマル": 0}, ["ノーマル", "怒り"]),
        ({"Sad": 0, "Happy": 2, "Neutral": 1}, ["Neutral", "Sad", "Happy"]),
        ({"け\u3099んき ": 0}, ["げんき"]),
    ],
)
def test_the_default_style_comes_first(style2id, order):
    assert list(parse_config(config(data={"style2id": style2id}), "c").styles) == order


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (config(version="2.6.0"), "not a JP-Extra"),
        (config(version="2.7.0-Nanairo"), "Nanairo"),
        (config(data={"use_nanairo": True}), "Nanairo"),
        (config(model={"hidden_channels": 10**9}), "hidden_channels"),
        (config(model={"hidden_channels": "64"}), "hidden_channels"),
        (config(model={"n_layers": 2}), "n_layers"),
        (config(model={"n_heads": 3}), "n_heads"),
        (config(model={"kernel_size": 4}), "odd"),
        (config(model={"resblock_kernel_sizes": [4]}), "odd"),
        (config(model={"resblock": "2"}), "resblock"),
        (config(model={"resblock_dilation_sizes": [[1, 3]]}), "three dilations"),
        (config(model={"upsample_kernel_sizes": [16, 16, 8, 3]}), "even number"),
        (config(model={"upsample_kernel_sizes": [16, 16, 2, 2]}), "even number"),
        (config(model={"upsample_kernel_sizes": [16, 16, 8]}), "length"),
        (config(model={"upsample_rates": []}), "upsample_rates"),
        (config(model={"use_spk_conditioned_encoder": False}), "use_spk_conditioned_encoder"),
        (config(data={"hop_length": 256}), "product"),
        (config(data={"spk2id": {"a": 1}}), "spk2id"),
        (config(data={"style2id": {"a": -1}}), "style2id"),
        (config(data={"add_blank": "false"}), "add_blank"),
        (b'{"data": {"style2id": {"\\ud800": 0}}}', "surrogates"),
        (config(model_name="声").decode().encode("cp932"), "UTF-8"),
        (config()[:100], "line 1"),
        (b"[]", "top level"),
        (b"[" * 100_000, "recursion"),
        (config() + b" " * (1 << 20), "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_config_is_refused_with_its_cause(content, cause):
    with pytest.raises(ModelError, match=f"^my/config.json.*{cause}"):
        parse_config(content, "my/config.json")


KEYS = [(section, key) for section in ("data", "model") for key in json.loads(config())[section]]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("aあ\n", max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("a"), inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(KEYS), JSON)
def test_any_value_gives_a_consistent_config_or_a_model_error(place, value):
    section, key = place
    with contextlib.suppress(ModelError):
        parsed = parse_config(config(**{section: {key: value}}), "c")
        assert max(parsed.speakers.values()) < parsed.architecture.n_speakers
