"""Which records come from the same machine, and what to call it."""

from collections.abc import Sequence

from scancore.bench.record import Record


def host_name(record: Record) -> str:
    """The core count is left out: under Slurm or MPI it differs from job to job on one machine."""
    cpu = " ".join(str(record.hardware.get("cpu", "unnamed machine")).split())
    memory = record.hardware.get("memory_bytes")
    return f"{cpu}, {memory / 2**30:.0f} GiB" if memory else cpu


def host(record: Record) -> tuple[str, str]:
    """Equal only on one machine. Version 1 records have no id."""
    return host_name(record), record.hardware.get("id", "")


def machine_names(records: Sequence[Record]) -> list[str]:
    """A name for each record. A host's CPU records join its GPU records, if it has one kind of card."""
    cards: dict[tuple[str, str], set[str]] = {}
    for record in records:
        cards.setdefault(host(record), set()).update(filter(None, [_cards(record)]))
    names = []
    for record in records:
        name, identity = own = host(record)
        card = next(iter(cards[own])) if len(cards[own]) == 1 else _cards(record)
        if sum(other == name for other, _ in cards) > 1:
            name += f" ({identity or 'no id'})"
        names.append(f"{card} with {name}" if card else name)
    return names


def _cards(record: Record) -> str:
    return " and ".join(sorted(set(record.hardware.get("gpus") or [])))
