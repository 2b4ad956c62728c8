"""How GPUs hand arrays to each other: directly where they all can, and otherwise through the host."""

from typing import NamedTuple

import numpy as np

from scancore.cuda.device import Device, DeviceArray
from scancore.cuda.language import Kernel
from scancore.cuda.pivot.card import PivotCard
from scancore.cuda.pool import Pool
from scancore.cuda.transfers import Transfer


class Offer(NamedTuple):
    """An array that other GPUs can take."""

    array: DeviceArray | np.ndarray
    device: Device | None  # None is the host


def offer(
    card: PivotCard, array: DeviceArray, directly: bool, dtype: type = np.int32
) -> tuple[Offer, Transfer]:
    """The array's kernels have finished. The offer stands once the transfer has."""
    if directly:
        return Offer(array, card.device), []
    host: np.ndarray = np.empty(len(array), dtype)
    return Offer(host, None), card.transfers.download(array, host)


def take(card: PivotCard, array: DeviceArray, offered: Offer) -> Transfer:
    if offered.device is None:
        return card.transfers.upload(array, offered.array)
    return card.transfers.copy_from_peer(array, offered.device, offered.array)


def gather(pool: Pool[PivotCard], name: str, merge: Kernel) -> None:
    """Merge the others' arrays of that name into the first GPU's, by merge(array, first, others, length)."""

    def merge_others(card: PivotCard) -> None:
        array, inbox = card.arrays[name], card.arrays["counts"]
        for offered in offers if card.number == 0 else []:
            for first in range(0, len(array), len(inbox)):
                part = offered._replace(array=offered.array[first : first + len(inbox)])
                length = len(part.array)
                card.transfers.wait_for(take(card, inbox[:length], part))
                card.for_each(merge, length, array, first, inbox, length)
                card.finish_kernels()

    if len(pool.cards) > 1:
        offers = _offers(pool, name, range(1, len(pool.cards)))
        pool.phase(merge_others)


def broadcast(pool: Pool[PivotCard], name: str) -> None:
    """Give every other GPU the first's array of that name."""

    def receive(card: PivotCard) -> None:
        if card.number > 0:
            card.transfers.wait_for(take(card, card.arrays[name], offered))

    if len(pool.cards) > 1:
        (offered,) = _offers(pool, name, range(1))
        pool.phase(receive)


def _offers(pool: Pool[PivotCard], name: str, senders: range) -> list[Offer]:
    def send(card: PivotCard) -> Offer | None:
        if card.number not in senders:
            return None
        offered, download = offer(card, card.arrays[name], card.job.peers)
        card.transfers.wait_for(download)
        return offered

    return [offered for offered in pool.phase(send) if offered is not None]
