import asyncio
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.server.framing import MAX_PART_BYTES, ProtocolError, read_event
from tests.server.wire import frame

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)
events = st.tuples(
    st.text(max_size=8),
    st.dictionaries(st.sampled_from(["text", "voice", "声"]), values),
    st.none() | st.binary(min_size=1),
)
headers = st.dictionaries(
    st.sampled_from(["type", "data", "data_length", "payload_length"]), values
).map(lambda header: json.dumps({"type": "x", **header}).encode() + b"\n")


def read_all(content, step):
    async def feed(reader):
        for start in range(0, len(content), step):
            reader.feed_data(content[start : start + step])
            await asyncio.sleep(0)
        reader.feed_eof()

    async def read():
        reader, found = asyncio.StreamReader(MAX_PART_BYTES), []
        feeding = asyncio.create_task(feed(reader))
        try:
            while event := await read_event(reader):
                found.append((event.type, event.data, event.payload))
        except ProtocolError:
            found.append("refused")
        await feeding
        return found

    return asyncio.run(read())


def written(sent):
    return b"".join(frame(kind, payload, **data) for kind, data, payload in sent)


@seeded
@given(st.lists(events, max_size=3), st.integers(1, 200))
def test_what_the_library_writes_is_read_back_however_it_is_split(sent, step):
    assert read_all(written(sent), step) == sent


@seeded
@given(events, st.integers(2, 200))
def test_a_frame_that_is_cut_off_is_never_taken_for_an_event(sent, cut):
    rest = written([sent])[:-cut]
    assert read_all(rest, 7) == (["refused"] if rest else [])


@seeded
@given(st.lists(headers | st.binary(), max_size=4).map(b"".join), st.integers(1, 20))
def test_any_bytes_give_events_or_a_refusal_whatever_their_timing(content, step):
    found = read_all(content, step)
    assert found == read_all(content, len(content) + 1)
    assert all(isinstance(e[0], str) and isinstance(e[1], dict) for e in found if e != "refused")
