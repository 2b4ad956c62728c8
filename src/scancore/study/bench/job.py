"""One round of one cell, in a form that passes from process to process."""

from dataclasses import dataclass

from scancore.kernel.rule import CoreRule
from scancore.kernel.variant import Variant
from scancore.study.bench.record import Record

OUR_FAULT = 70  # the worker's exit status when the store, the disk or the reference failed it


@dataclass(frozen=True)
class Job:
    record: Record  # the cell's identity; `threads` and `gpus` are for each rank
    variant: Variant
    store: str = ""
    output: str = ""
    repeats: int = 3  # 0 gives an answer and no time
    emulate: bool = False
    gpu_memory: int | None = None
    reference: str | None = None  # the record with the right answer
    scratch: str = ""  # a folder for a program's files, which goes when the worker ends

    @property
    def rule(self) -> CoreRule:
        return CoreRule.parse(self.record.eps, self.record.mu)
