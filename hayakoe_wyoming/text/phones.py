"""From tagged words to utterances of bounded length, with a tone for each phone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile

from hayakoe_wyoming.text.kana import LONG, PHONES, usual_spelling
from hayakoe_wyoming.text.openjtalk import Token, make_labels
from hayakoe_wyoming.text.utterance import AccentPhrase, Utterance, Word


def utterances(tokens: Sequence[Token], max_phones: int) -> list[Utterance]:
    short = [part for token in tokens for part in _shortened(token, max_phones)]
    groups = (list(_settled(group)) for group in _groups(short, max_phones))
    return [_utterance(group) for group in groups if any(token.moras for token in group)]


def _size(token: Token) -> int:
    if not token.moras:
        return len(token.surface)
    return sum(len(PHONES.get(usual_spelling(mora), LONG)) for mora in token.moras)


def _shortened(token: Token, max_phones: int) -> Iterator[Token]:
    """The token, in parts if it alone is too long."""
    if _size(token) <= max_phones:
        yield token
    elif not token.moras:
        yield replace(token, surface=token.surface[:max_phones])
    else:
        step = max(1, max_phones // 2)
        for start in range(0, len(token.moras), step):
            moras = token.moras[start : start + step]
            yield replace(token, surface="".join(moras), moras=moras, accent=0)


def _groups(tokens: Sequence[Token], max_phones: int) -> Iterator[Sequence[Token]]:
    offsets = [0, *accumulate(map(_size, tokens))]
    start = 0
    while offsets[-1] - offsets[start] > max_phones and start + 1 < len(tokens):
        last = start + 1
        while offsets[last + 1] - offsets[start] <= max_phones:
            last += 1
        candidates = range(start + 1 + (last - start) // 3, last + 1)
        cut = max(candidates, key=lambda at: (_cut_quality(tokens[at - 1], tokens[at]), at))
        yield tokens[start:cut]
        start = cut
    yield tokens[start:]


def _cut_quality(before: Token, after: Token) -> tuple[bool, ...]:
    return (
        bool(after.moras) and after.moras[0] != LONG,
        not before.moras and before.surface != "'",
        after.accent is not None,
        before.feature["pos"] == "助詞",
    )


def _settled(tokens: Sequence[Token]) -> Iterator[Token]:
    """Start a phrase after each pause, and let ー lengthen the mora before it or be a dash."""
    after_mora = False
    for token in tokens:
        if token.moras[:1] == (LONG,) and not after_mora:
            yield replace(token, surface="-", moras=())
            moras = tuple(dropwhile(LONG.__eq__, token.moras))
            if not moras:
                continue
            token = replace(token, surface=token.surface.lstrip(LONG) or moras[0], moras=moras)
        if not after_mora:
            token = replace(token, accent=token.accent or 0)
        elif token.moras[:1] == (LONG,):
            token = replace(token, accent=None)
        after_mora = bool(token.moras)
        yield token


def _phrases(tokens: Sequence[Token]) -> list[AccentPhrase]:
    phrases: list[AccentPhrase] = []
    for token in tokens:
        if not token.moras:
            last = phrases.pop() if phrases else AccentPhrase((), 0)
            phrases.append(replace(last, punctuation=last.punctuation + token.surface))
        elif token.accent is None:
            phrases[-1] = replace(phrases[-1], moras=phrases[-1].moras + token.moras)
        else:
            phrases.append(AccentPhrase(token.moras, token.accent))
    return [replace(one, accent=0) if one.accent > len(one.moras) else one for one in phrases]


def _utterance(tokens: Sequence[Token]) -> Utterance:
    phrases = _phrases(tokens)
    mora_tones = (tone for phrase in phrases for tone in phrase.tones)
    words: list[Word] = []
    sound: tuple[str, ...] = ()
    for token in tokens:
        phones = [] if token.moras else list(token.surface)
        tones = [0] * len(phones)
        for mora in token.moras:
            sound = sound[-1:] if mora == LONG else PHONES[usual_spelling(mora)]
            phones += sound
            tones += [next(mora_tones)] * len(sound)
        kana = "".join(token.moras) or token.surface
        words.append(Word(token.surface, kana, tuple(phones), tuple(tones)))
    return Utterance(tuple(words), make_labels(tokens), tuple(phrases))
