"""Joins sentences so that the silence heard between them has the wanted length."""

from dataclasses import dataclass

import numpy as np

from hayakoe_wyoming.audio.pcm import Samples, silence

_DECAY_SECONDS = 0.02  # always follows the last sound at once
ONSET_SECONDS = 0.03  # a soft first consonant lies under the threshold


@dataclass(frozen=True)
class Gap:
    """Silence that the sentences bring counts towards `least`, and is trimmed to `most`."""

    least: float
    most: float = float("inf")

    @staticmethod
    def exactly(seconds: float) -> "Gap":
        return Gap(seconds, seconds)


class Joiner:
    """Holds back the silence on each side of a boundary until both are known."""

    def __init__(self, sample_rate: int) -> None:
        self._rate = sample_rate
        self._gap: Gap | None = None
        self._tail = silence(0)
        self._lead = silence(0)
        self._quiet = 0  # samples let out since the last sound
        self.position = 0  # samples let out in all
        self.sentence_start = 0  # where the latest sentence's first sample fell, or would have

    @property
    def awaits_sound(self) -> bool:
        return self._gap is not None

    def start_sentence(self, gap: Gap) -> None:
        self._tail, self._lead = np.concatenate([self._tail, self._lead]), silence(0)
        if self._gap:  # the sentence before had no sound
            gap = Gap(max(gap.least, self._gap.least), max(gap.most, self._gap.most))
        self._gap = gap

    def feed(self, samples: Samples, threshold: float, *, may_end: bool) -> Samples:
        """`may_end` says that silence at the end of these samples may be the sentence's last."""
        loud = np.flatnonzero(np.abs(samples) >= threshold)
        if not len(loud) and self._gap:
            self._lead = np.concatenate([self._lead, samples])
            return silence(0)
        if not len(loud):
            self._tail = np.concatenate([self._tail, samples])
            return self._release_tail(may_end)
        before, first, last = self._tail, loud[0], loud[-1] + 1
        if self._gap:
            self._lead = np.concatenate([self._lead, samples[:first]])
            brought = len(self._lead)
            before = self.bridge(self._gap)
            self.sentence_start = self.position - brought
        else:
            before = np.concatenate([before, samples[:first]])
            self.position += len(before)
        self.position += int(last - first)
        self._gap, self._tail, self._quiet = None, samples[last:], 0
        return np.concatenate([before, samples[first:last], self._release_tail(may_end)])

    def bridge(self, gap: Gap) -> Samples:
        """Lets out the silence that is held, lengthened or trimmed to fit `gap`."""
        tail, lead = self._tail, self._lead
        brought = self._quiet + len(tail) + len(lead)
        heard = min(max(brought, gap.least * self._rate), gap.most * self._rate)
        room = max(round(heard) - self._quiet, 0)
        lead = lead[max(len(lead) - room, 0) :]
        tail = tail[: room - len(lead)]
        self._tail = self._lead = silence(0)
        return self._let_out(np.concatenate([tail, silence(room - len(tail) - len(lead)), lead]))

    def _release_tail(self, may_end: bool) -> Samples:
        decay = max(round(_DECAY_SECONDS * self._rate) - self._quiet, 0)
        released, self._tail = np.split(self._tail, [decay if may_end else len(self._tail)])
        return self._let_out(released)

    def _let_out(self, quiet: Samples) -> Samples:
        self._quiet += len(quiet)
        self.position += len(quiet)
        return quiet
