"""Which GPU counts which piece. Each takes its own first, since their rows may be on it already."""

from collections import deque
from collections.abc import Iterator
from threading import Lock

from scancore.cuda.pivot.plan import Piece, Plan, room_for

_MOST_ADDED_COPIES = 0.2  # of what static balance copies


class Queues:
    """With dynamic balance, a GPU that has run out steals the last piece of the longest queue."""

    def __init__(self, plan: Plan, peers: bool, balance: str) -> None:
        self._queues = [
            deque(piece for piece in plan.counted if piece.gpu == gpu) for gpu in range(plan.gpus)
        ]
        self._task, self._steals, self._taking = plan.layout.task, balance == "dynamic", Lock()
        self._spare_bytes = int(_MOST_ADDED_COPIES * plan.least_copied(peers))

    def pieces_for(self, gpu: int) -> Iterator[Piece]:
        while True:
            with self._taking:
                piece = self._queues[gpu].popleft() if self._queues[gpu] else self._steal()
            if piece is None:
                return
            yield piece

    def _steal(self) -> Piece | None:
        affordable = [
            queue for queue in self._queues if queue and self._price(queue[-1]) <= self._spare_bytes
        ]
        if not (self._steals and affordable):
            return None
        piece = max(affordable, key=len).pop()
        self._spare_bytes -= self._price(piece)
        return piece

    def _price(self, piece: Piece) -> int:
        """A kept piece must be uploaded again, and its marks must travel back through the host."""
        marks = room_for(piece.entries, self._task) - piece.entries
        return 0 if piece.place is None else 4 * (piece.entries + 2 * marks)
