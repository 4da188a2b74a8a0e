from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.backends.onnx.windows import windows


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.integers(0, 300))
def test_windows_cover_the_sentence_and_start_small(frames, onset):
    sizes = [cut.frames for cut in windows(frames, onset)]
    assert sum(sizes) == frames
    assert 0 < min(sizes) <= max(sizes) < 170
    assert sizes[0] <= onset + 24
