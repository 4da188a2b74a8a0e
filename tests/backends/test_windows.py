from hypothesis import given, settings
from hypothesis import strategies as st

from hayakoe_wyoming.backends.windows import growing_windows


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 5000), st.integers(0, 60), st.integers(1, 16))
def test_windows_cover_the_sentence_and_start_small(frames, onset, workers):
    sizes = growing_windows(frames, onset, workers)
    assert sum(sizes) == frames
    assert 0 < min(sizes) <= max(sizes) <= 220
    assert sizes[0] <= onset + 24
