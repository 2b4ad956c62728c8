"""timings.csv, with a row for each cell; comparisons.csv and means.csv, with speed-ups over the baseline."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from scancore.kernel.variant import WITHOUT_RULE
from scancore.study.bench.record import ANSWERED, COUNTING_PHASE, KERNELS_ALONE, TIME_COLUMNS, Record
from scancore.study.report.comparisons import Match, matches
from scancore.study.report.grouping import (
    TOTAL,
    is_queued,
    machine_names,
    seconds,
    seconds_by_column,
    sections,
    shares_node,
    timing,
)
from scancore.study.report.means import Mean, alone, means
from scancore.study.report.scaling import imbalance
from scancore.study.report.statistics import UNDECIDED
from scancore.support.files import atomic_output

_DETAILS = ("peak_device_bytes", "copied_bytes", "communication_s", "communication_bytes")
_EXCHANGE = ("tree", "alltoall", "allgather")
COLUMNS = (
    *("dataset", "order", "variant", "gpus", "threads", "status", "vertices", "edges", "triangles", "cores"),
    *TIME_COLUMNS,
    *("core_checking_min_s", "core_checking_max_s", "repeats", "balance", "ranks", "eps", "mu", "passes"),
    *("imbalance", "peak_memory_bytes", *_DETAILS, "digest", "machine", "created", "message"),
    *(
        "task",
        "rounds",
        "edges_per_s",
        "clock",
        "checked",
        KERNELS_ALONE,
        COUNTING_PHASE,
        *_EXCHANGE,
        "side_by_side",
    ),
    "shared_node",
)
_WAY = ("variant", "gpus", "threads", "balance", "ranks", "task", "eps", "mu", "machine", "clock", "checked")
_GAINS = (
    *(
        "speedup",
        "low",
        "high",
        "verdict",
        "kernels_speedup",
        "kernels_low",
        "kernels_high",
        "kernels_verdict",
    ),
    *("why_undecided", "side_by_side", "baseline_clock", "baseline_checked", *_EXCHANGE),
)
COMPARISON_COLUMNS = ("dataset", "order", *_WAY, "baseline", *_GAINS, "baseline_s")
MEAN_COLUMNS = (
    *_WAY,
    "baseline",
    "datasets",
    *_GAINS,
    "orders",
    "all_datasets",
    "with_cores",
    "with_cores_speedup",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csvs(records: Sequence[Record], folder: Path) -> None:
    study = sections(records)
    write_csv(records, folder / "timings.csv")
    _write(COMPARISON_COLUMNS, map(_comparison, matches(study)), folder / "comparisons.csv")
    _write(MEAN_COLUMNS, map(_mean, means(study)), folder / "means.csv")


def write_csv(records: Sequence[Record], path: Path) -> None:
    datasets = (dataset for section in sections(records) for dataset in section.datasets)
    taken = {id(own): _side_by_side(own, dataset.mark(own)) for dataset in datasets for own in dataset.timed}
    rows = (
        _identity(record, machine) | _measurements(record) | {"side_by_side": taken.get(id(record))}
        for machine, record in zip(machine_names(records), records, strict=True)
    )
    _write(COLUMNS, rows, path)


def _write(columns: Sequence[str], rows: Iterable[dict[str, Any]], path: Path) -> None:
    with atomic_output(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _identity(record: Record, machine: str) -> dict[str, Any]:
    unused = ["eps", "mu"] if record.task in WITHOUT_RULE else []
    unused += ["checked"] if record.status not in ANSWERED else []
    unused += ["clock"] if not record.samples else []
    unused += _EXCHANGE if record.ranks == 1 else ()
    return (
        vars(record)
        | dict.fromkeys([*unused, "rounds"])
        | {"machine": machine, "shared_node": "yes" if shares_node(record) else None}
    )


def _measurements(record: Record) -> dict[str, Any]:
    row = {key: record.details.get(key) for key in _DETAILS if timing(record) or not key.endswith("_s")}
    if whole := timing(record):
        samples, rounds = record.samples[TOTAL], len(whole.rounds)
        row |= {
            column: time.seconds
            for column in (KERNELS_ALONE, COUNTING_PHASE)
            if (time := timing(record, column))
        }
        row |= seconds_by_column(record) | {
            "core_checking_min_s": min(samples),
            "core_checking_max_s": max(samples),
            "repeats": len(samples) // rounds,
            "rounds": rounds,
            "imbalance": imbalance(record),
            "edges_per_s": (record.edges or 0) / whole.seconds,
        }
    return row


def _side_by_side(record: Record, mark: str) -> str:
    return "no" if mark or not record.rounds else "same run" if is_queued(record) else "yes"


def _comparison(match: Match) -> dict[str, Any]:
    return _gains(alone(match)) | {"baseline_s": match.against and seconds(match.against)}


def _mean(mean: Mean) -> dict[str, Any]:
    row = _gains(mean) | {"datasets": mean.datasets, "all_datasets": len(mean.section.timed_datasets)}
    if (kept := mean.with_cores) and (gain := kept.speed_up):
        row |= {"with_cores": kept.datasets, "with_cores_speedup": gain.ratio}
    return row | {"orders": " ".join(dict.fromkeys(record.order for record, _ in mean.pairs))}


def _gains(mean: Mean) -> dict[str, Any]:
    record, against = mean.pairs[0] if mean.pairs else (mean.record, None)
    row = _identity(record, mean.section.machine) | {"baseline": mean.matches[0].baseline}
    if not (against and (whole := mean.speed_up)):
        return row | {"verdict": UNDECIDED, "why_undecided": "the baseline has no time"}
    for prefix, gain in (("", whole), ("kernels_", mean.speed_up_in(KERNELS_ALONE))):
        if gain:
            figures = {"speedup": gain.ratio, "low": gain.low, "high": gain.high, "verdict": gain.verdict}
            row |= {prefix + column: figure for column, figure in figures.items()}
    return row | {
        "why_undecided": whole.why_undecided,
        "side_by_side": _side_by_side(record, whole.mark),
        "baseline_clock": against.clock,
        "baseline_checked": against.checked,
    }


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return f"{value:.6g}" if isinstance(value, float) else value
