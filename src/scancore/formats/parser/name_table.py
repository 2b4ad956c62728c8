"""Give each distinct name a code, without making a Python string for every mention of it.

A name is kept once, as a record of 64-bit words: its code and length, then its bytes padded with zeros. A
hash table's slot holds part of a name's hash, and where its record is.
"""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scancore.formats.parser import decode
from scancore.graph.build import check_vertex_limit
from scancore.support.errors import InputError
from scancore.support.jit import inline, jit, load_word, prefetch, trailing_zeros, unchecked

LENGTH_BITS = 24
LENGTH_MASK = (1 << LENGTH_BITS) - 1
PADDING = 8  # a name is read in whole words

_PLACE_MASK = (1 << 40) - 1
_MIXER = 0x2545F4914F6CDD1D
_AHEAD = 48
_SEED = secrets.randbits(63)  # so that no file can be made to collide; it changes no result


class Mentions(NamedTuple):
    """Names as they occur. A span is a name's start in `text`, and its length in the low LENGTH_BITS."""

    text: np.ndarray  # with PADDING after the last name
    spans: np.ndarray
    hashes: np.ndarray

    @classmethod
    def at_spans(cls, text: np.ndarray, spans: np.ndarray) -> "Mentions":
        return cls(text, spans, _hash_all(text, spans, _SEED))

    @classmethod
    def end_to_end(cls, content: bytes, bounds: np.ndarray) -> "Mentions":
        if (lengths := np.diff(bounds)).max(initial=0) > LENGTH_MASK:
            raise InputError(f"a name is longer than the limit of {LENGTH_MASK + 1 >> 20} MiB")
        return cls.at_spans(padded(content), bounds[:-1] << LENGTH_BITS | lengths)

    @classmethod
    def of(cls, names: Iterable[str]) -> "Mentions":
        encoded = [name.encode() for name in names]
        return cls.end_to_end(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))

    def texts(self, lines: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> list[str]:
        """Of the chosen mentions, which stand on these lines of a block that has no NUL."""
        return decode(join(self.text, self.spans[chosen], 1).tobytes(), lines).split("\0")[:-1]


def padded(content: bytes) -> np.ndarray:
    return np.concatenate([np.frombuffer(content, np.uint8), np.zeros(PADDING, np.uint8)])


class NameTable:
    def __init__(self) -> None:
        self.size = 0
        self._slots, self._words, self._used = np.zeros(1, np.int64), np.zeros(1, np.int64), 1

    def codes(self, mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
        """The code of each mention, and which mentions brought a new name. Codes count up from 0."""
        count, known = len(mentions.spans), self.size
        if (words := self._used + 2 * count + len(mentions.text) // 8) > len(self._words):
            old, self._words = self._words, np.empty(2 * words, np.int64)
            self._words[: self._used] = old[: self._used]
        if 5 * (known + count) >= 3 * len(self._slots):
            self._slots = np.zeros(1 << (3 * (known + count)).bit_length(), np.int64)
            # Entering the records anew fills the slots, and writes each record over itself.
            records = Mentions.at_spans(*self._records())
            self.size, self._used = 0, 1
            self._add(records)
        return self._add(mentions)

    def nearly_sorted(self) -> tuple[bytes, np.ndarray]:
        """The names, each closed by a NUL, and their codes. They are ordered by the first eight bytes
        in which any differ, which leaves little to Python's sort."""
        text, spans = self._records()
        order = np.argsort(_leading_bytes(text, spans).view(np.uint64).byteswap())
        return join(text, spans[order], 1).tobytes(), order

    def _add(self, mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
        self._used, codes, firsts = _enter(*mentions, self._slots, self._words, self.size, self._used)
        self.size += len(firsts)
        check_vertex_limit(self.size)
        return codes, firsts

    def _records(self) -> tuple[np.ndarray, np.ndarray]:
        return self._words[: self._used + 1].view(np.uint8), _spans_of_records(self._words, self.size)


@inline
def _word_of(text: np.ndarray, span: int, done: int) -> int:
    left = (span & LENGTH_MASK) - done
    word = load_word(text, (span >> LENGTH_BITS) + done)
    return word if left >= 8 else word & (1 << 8 * left) - 1


@inline
def _is_at(words: np.ndarray, record: int, text: np.ndarray, span: int) -> bool:
    if (words[record] ^ span) & LENGTH_MASK:
        return False
    differences = 0
    for done in range(0, span & LENGTH_MASK, 8):
        differences |= words[record + 1 + (done >> 3)] ^ _word_of(text, span, done)
    return differences == 0


@jit
def _hash_all(text: np.ndarray, spans: np.ndarray, seed: int) -> np.ndarray:
    hashes = np.empty(len(spans), np.int64)
    for index in range(len(spans)):
        mixed = seed
        for done in range(0, spans[index] & LENGTH_MASK, 8):
            mixed = (mixed ^ _word_of(text, spans[index], done)) * _MIXER
            mixed ^= mixed >> 32 & 0xFFFFFFFF
        mixed *= _MIXER
        hashes[index] = mixed ^ mixed >> 32 & 0xFFFFFFFF
    return hashes


@jit
def _enter(
    text: np.ndarray,
    spans: np.ndarray,
    hashes: np.ndarray,
    slots: np.ndarray,
    words: np.ndarray,
    size: int,
    used: int,
) -> tuple[int, np.ndarray, np.ndarray]:
    """Return the words that are used now, the codes, and the mentions that brought a new name."""
    codes, firsts = np.empty(len(spans), np.uint32), np.empty(len(spans), np.int64)
    slot_at, word_at, hash_of = unchecked(slots), unchecked(words), unchecked(hashes)
    mask, last, known = len(slots) - 1, len(spans) - 1, size
    likely = np.empty(len(spans), np.int64)
    for index in range(len(spans)):
        prefetch(slots, hash_of[min(index + _AHEAD, last)] & mask)
        at = hash_of[index] & mask
        while slot_at[at] and (slot_at[at] ^ hash_of[index]) & ~_PLACE_MASK:
            at = at + 1 & mask
        unchecked(likely)[index] = slot_at[at] & _PLACE_MASK
    for index in range(len(spans)):
        prefetch(words, unchecked(likely)[min(index + _AHEAD, last)])
        prefetch(words, unchecked(likely)[min(index + _AHEAD, last)] + 2)
        record = unchecked(likely)[index]
        if record and _is_at(word_at, record, text, unchecked(spans)[index]):
            unchecked(codes)[index] = word_at[record] >> LENGTH_BITS
            continue
        span, at, tag = spans[index], hash_of[index] & mask, hash_of[index] & ~_PLACE_MASK
        while slot_at[at] and not (
            slot_at[at] & ~_PLACE_MASK == tag and _is_at(word_at, slot_at[at] & _PLACE_MASK, text, span)
        ):
            at = at + 1 & mask
        if not slot_at[at]:
            slot_at[at], word_at[used] = tag | used, size << LENGTH_BITS | span & LENGTH_MASK
            firsts[size - known], size, used = index, size + 1, used + 1
            for done in range(0, span & LENGTH_MASK, 8):
                word_at[used], used = _word_of(text, span, done), used + 1
        codes[index] = word_at[slot_at[at] & _PLACE_MASK] >> LENGTH_BITS
    return used, codes, firsts[: size - known]


@jit
def _spans_of_records(words: np.ndarray, size: int) -> np.ndarray:
    spans, record = np.empty(size, np.int64), 1
    for code in range(size):
        length = words[record] & LENGTH_MASK
        spans[code] = 8 * (record + 1) << LENGTH_BITS | length
        record += 1 + (length + 7 >> 3)
    return spans


@jit
def _leading_bytes(text: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The eight bytes of each name that follow the start which all have in common."""
    shared = LENGTH_MASK
    for span in spans:
        shared = min(shared, span & LENGTH_MASK)
        for done in range(0, shared, 8):
            first = _word_of(text, spans[0], done)
            difference = _word_of(text, span, done) ^ first
            if difference:
                shared = min(shared, done + (trailing_zeros(difference) >> 3))
    keys = np.empty_like(spans)
    for code in range(len(spans)):
        keys[code] = _word_of(text, spans[code], shared)
    return keys


@jit
def join(text: np.ndarray, spans: np.ndarray, gap: int) -> np.ndarray:
    """The names end to end, each followed by `gap` NULs. In `text`, they must lie at least that far apart."""
    joined, size = np.zeros(len(text), np.uint8), 0
    for index, span in enumerate(spans):
        prefetch(text, spans[min(index + _AHEAD, len(spans) - 1)] >> LENGTH_BITS)
        start = span >> LENGTH_BITS
        for at in range(start, start + (span & LENGTH_MASK)):
            unchecked(joined)[size] = unchecked(text)[at]
            size += 1
        size += gap
    return joined[:size]
