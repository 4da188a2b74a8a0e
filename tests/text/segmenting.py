"""Ways to run the segmenter that also check that chunking makes no difference."""

from hayakoe_wyoming.text.segmenter import Segmenter


def in_chunks(chunks, keep=frozenset()):
    segmenter = Segmenter(keep)
    return [each for chunk in chunks for each in segmenter.feed(chunk)] + segmenter.finish()


def segments(text, keep=frozenset()):
    whole = in_chunks([text], keep)
    assert in_chunks(text, keep) == whole
    return whole


def words(found):
    return ["".join(segment.parts) for segment in found]


def sentences(text, keep=frozenset()):
    return words(segments(text, keep))
