"""The limit on how far packed data may expand."""

from dataclasses import dataclass

from scancore.support.errors import InputError

RATIO = 200
FREE_BYTES = 64 << 20


@dataclass
class Allowance:
    """One for each reading, so that packed files inside an archive share it."""

    packed: int = 0
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(FREE_BYTES, RATIO * self.packed):
            raise InputError(
                f"the data expands to more than {RATIO} times its size, which is the limit; "
                "if that is right, unpack it first"
            )
