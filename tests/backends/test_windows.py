from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.backends.onnx.windows import span_ends, windows


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.integers(0, 60), st.integers(1, 16))
def test_windows_and_spans_cover_the_sentence_and_start_small(frames, onset, workers):
    sizes = [cut.frames for cut in windows(frames, onset, workers)]
    assert sum(sizes) == frames
    assert 0 < min(sizes) <= max(sizes) < 162
    assert sizes[0] <= onset + 24
    ends = span_ends(frames, onset, workers)
    assert ends == sorted(set(ends))
    assert (ends[0] >= sizes[0], ends[-1]) == (True, frames)
