"""Give each distinct name a code, without making a Python string for every mention of it.

A name is kept once, as a record of 64-bit words: its code and length, then its bytes padded with zeros. A
hash table's slot holds part of a name's hash, and where its record is.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scancore.graph.build import check_vertex_limit
from scancore.support.errors import InputError
from scancore.support.jit import inline, int64, jit, load_word, prefetch, trailing_zeros, unchecked

LENGTH_BITS = 24
PADDING = 8  # a name is read in whole words

_LENGTH_MASK = (1 << LENGTH_BITS) - 1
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
    def end_to_end(cls, content: bytes | memoryview, bounds: np.ndarray) -> "Mentions":
        lengths = np.diff(bounds).astype(np.int64)
        if lengths.max(initial=0) > _LENGTH_MASK:
            raise InputError(f"a name is longer than the limit of {_LENGTH_MASK + 1 >> 20} MiB")
        return cls.at_spans(padded(content), bounds[:-1].astype(np.int64) << LENGTH_BITS | lengths)

    @classmethod
    def of(cls, names: Sequence[str]) -> "Mentions":
        encoded = [name.encode() for name in names]
        return cls.end_to_end(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))

    def starts_and_lengths(self) -> tuple[np.ndarray, np.ndarray]:
        return self.spans >> LENGTH_BITS, self.spans & _LENGTH_MASK


def padded(content: bytes | memoryview) -> np.ndarray:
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
            _enter_again(self._slots, self._words, self._records(), _SEED)
        codes, firsts = np.empty(count, np.uint32), np.empty(count, np.int64)
        self.size, self._used = _enter(*mentions, self._slots, self._words, known, self._used, codes, firsts)
        check_vertex_limit(self.size)
        return codes, firsts[: self.size - known]

    def nearly_sorted(self) -> tuple[bytes, np.ndarray]:
        """The names, each closed by a NUL, and their codes. They are ordered by the first eight bytes
        in which any differ, which leaves little to Python's sort."""
        records = self._records()
        order = np.argsort(_leading_bytes(self._words, records).view(np.uint64).byteswap())
        return _join(self._words[: self._used], records[order]).tobytes(), order

    def _records(self) -> np.ndarray:
        return _find_records(self._words, self.size)


@inline
def _word_of(text: np.ndarray, span: int, done: int) -> int:
    left = (span & _LENGTH_MASK) - done
    word = load_word(text, (span >> LENGTH_BITS) + done)
    return word if left >= 8 else word & (1 << 8 * left) - 1


@inline
def _hash(text: np.ndarray, span: int, seed: int) -> int:
    mixed = seed
    for done in range(0, span & _LENGTH_MASK, 8):
        mixed = (mixed ^ _word_of(text, span, done)) * _MIXER
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    mixed *= _MIXER
    return mixed ^ mixed >> 32 & 0xFFFFFFFF


@inline
def _span_of_record(words: np.ndarray, record: int) -> int:
    return 8 * (record + 1) << LENGTH_BITS | words[record] & _LENGTH_MASK


@inline
def _is_at(words: np.ndarray, record: int, text: np.ndarray, span: int) -> bool:
    if (words[record] ^ span) & _LENGTH_MASK:
        return False
    differences = 0
    for done in range(0, span & _LENGTH_MASK, 8):
        differences |= words[record + 1 + (done >> 3)] ^ _word_of(text, span, done)
    return differences == 0


@jit
def _hash_all(text: np.ndarray, spans: np.ndarray, seed: int) -> np.ndarray:
    hashes = np.empty(len(spans), np.int64)
    for index in range(len(spans)):
        hashes[index] = _hash(text, spans[index], seed)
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
    codes: np.ndarray,
    firsts: np.ndarray,
) -> tuple[int, int]:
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
            slot_at[at], word_at[used] = tag | used, size << LENGTH_BITS | span & _LENGTH_MASK
            firsts[size - known], size, used = index, size + 1, used + 1
            for done in range(0, span & _LENGTH_MASK, 8):
                word_at[used], used = _word_of(text, span, done), used + 1
        codes[index] = word_at[slot_at[at] & _PLACE_MASK] >> LENGTH_BITS
    return size, used


@jit
def _find_records(words: np.ndarray, size: int) -> np.ndarray:
    records, record = np.empty(size, np.int64), 1
    for code in range(size):
        records[code] = record
        record += 1 + ((words[record] & _LENGTH_MASK) + 7 >> 3)
    return records


@jit
def _enter_again(slots: np.ndarray, words: np.ndarray, records: np.ndarray, seed: int) -> None:
    text, mask = words.view(np.uint8), len(slots) - 1
    for record in records:
        mixed = _hash(text, _span_of_record(words, record), seed)
        at = mixed & mask
        while slots[at]:
            at = at + 1 & mask
        slots[at] = mixed & ~_PLACE_MASK | record


@jit
def _leading_bytes(words: np.ndarray, records: np.ndarray) -> np.ndarray:
    text, shared = words.view(np.uint8), _LENGTH_MASK
    for record in records:
        shared, done = min(shared, words[record] & _LENGTH_MASK), 1
        while 8 * (done - 1) < shared:
            difference = words[record + done] ^ words[records[0] + done]
            shared = min(shared, 8 * (done - 1) + (trailing_zeros(difference) >> 3)) if difference else shared
            done += 1
    keys = np.empty(len(records), np.int64)
    for code in range(len(records)):
        keys[code] = _word_of(text, _span_of_record(words, records[code]), int64(shared))
    return keys


@jit
def _join(words: np.ndarray, records: np.ndarray) -> np.ndarray:
    text, joined, size = words.view(np.uint8), np.empty(8 * len(words), np.uint8), 0
    for index, record in enumerate(records):
        prefetch(words, records[min(index + _AHEAD, len(records) - 1)])
        for at in range(8 * (record + 1), 8 * (record + 1) + (words[record] & _LENGTH_MASK)):
            unchecked(joined)[size], size = unchecked(text)[at], size + 1
        joined[size], size = 0, size + 1
    return joined[:size]
