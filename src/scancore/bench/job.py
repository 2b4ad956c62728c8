"""One cell to measure, in a form that passes from process to process."""

import json
from dataclasses import asdict, dataclass

from scancore.bench.record import Record
from scancore.kernel.rule import CoreRule


@dataclass(frozen=True)
class Job:
    record: Record  # the cell's identity; `threads` and `gpus` are for each rank
    store: str
    output: str
    repeats: int = 3
    emulate: bool = False
    gpu_memory: int | None = None
    ppscan: str | None = None  # the executable
    scratch: str | None = None  # a folder for a peer's files

    @property
    def rule(self) -> CoreRule:
        return CoreRule.parse(self.record.eps, self.record.mu)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Job":
        fields = json.loads(text)
        return cls(Record(**fields.pop("record")), **fields)
