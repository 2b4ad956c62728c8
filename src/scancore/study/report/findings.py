"""What one section's records show, in sentences. Every gain that they name follows from its interval."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from scancore.kernel.variant import NOTHING
from scancore.study.bench.record import EMULATED, OK, UNFINISHED, UNTIMED, Record
from scancore.study.datasets.catalogue import MACHINE, ORDERS
from scancore.study.report import scaling
from scancore.study.report.grouping import NOUNS, Dataset, Section, grouped, name_of, total, winner
from scancore.study.report.means import in_words, means
from scancore.study.report.parameters import sweeps, values_of, without_the_slowest
from scancore.study.report.reproduction import HELD, Comparison, Verdict, comparisons
from scancore.study.report.statistics import (
    DIFFERENT_RESOURCES,
    DIFFERENT_RUNS,
    FASTER,
    TOO_FEW_ROUNDS,
    SpeedUp,
    against_published,
    direction,
    mean_speed_up,
    speed_up,
)
from scancore.study.report.wording import counted, figure, listed

_NOT_MEASURED = "Not measured"
_MOST_TIMES = 3
_APART = " Some times are from different runs."


class Finding(NamedTuple):
    topic: str
    text: str


def findings(section: Section, study: Sequence[Section] = ()) -> list[Finding]:
    """The rest of the `study` may hold the baseline."""
    shown = {record.variant for record in without_the_slowest(section.records)}
    own = [
        mean for mean in means(study or [section]) if mean.section is section and mean.record.variant in shown
    ]
    found = [
        Finding("Fastest on a GPU", _fastest(section, on_gpu=True)),
        Finding("Fastest on the CPU", _fastest(section, on_gpu=False)),
        Finding("Mean speed-up", "\n".join(sentence[0].upper() + sentence[1:] for sentence in in_words(own))),
        Finding("Parameters", _parameters(section)),
        Finding("Vertex order", _rev_deg(section)),
        *(Finding(f"More {noun}s", _scaling(section, dimension)) for dimension, noun in NOUNS.items()),
        *_published(section),
        Finding(_NOT_MEASURED, _not_measured(section)),
    ]
    return [finding for finding in found if finding.text]


def plain_lines(study: list[Section]) -> list[str]:
    """The findings under their sections' titles. A gap that several sections share is named once."""
    lines: list[str] = []
    for section in study:
        own = [
            (topic, f"  {topic}: {line}")
            for topic, text in findings(section, study)
            for line in text.splitlines()
        ]
        if new := [line for topic, line in own if topic != _NOT_MEASURED or line not in lines]:
            lines += [f"{section.title}:", *new]
    return lines


def order_pairs(dataset: Dataset) -> list[tuple[Record, Record]]:
    """(original, rev_deg) for each variant that was timed in both."""
    cells = {(record.order, record.variant): record for record in dataset.comparable}
    return [
        (before, cells["rev_deg", variant])
        for (order, variant), before in cells.items()
        if order == "original" and ("rev_deg", variant) in cells
    ]


def gain(before: Record, after: Record) -> SpeedUp:
    return speed_up(total(after), total(before))


def _fastest(section: Section, on_gpu: bool) -> str:
    """Each variant runs in its better order, and a dataset is one race."""
    races = {
        dataset.name: race
        for dataset in section.datasets
        if (race := [r for r in dataset.in_better_order if (r.gpus > 0) == on_gpu and r.checked != NOTHING])
    }
    contested = [race for race in races.values() if len(race) > 1]
    if not contested:
        alone = [
            f"{name_of(race[0])} took {figure(total(race[0]).seconds)} s on {name}"
            for name, race in races.items()
        ]
        return f"Only one variant was timed and checked: {listed(alone)}." if alone else ""
    wins = Counter(race[0].variant for race in contested if winner(race))
    sentences = [_lead(variant, count, contested) for variant, count in wins.most_common()]
    for reason, tied in grouped((race for race in contested if not winner(race)), _why_no_winner).items():
        advice = (
            "; the setting `together: all` measures them side by side" if reason == DIFFERENT_RUNS else ""
        )
        sentences.append(f"Undecided on {counted(len(tied), 'dataset')}: {reason}{advice}.")
        sentences += [
            f"{name_of(first)} has the lowest time on {first.dataset}, {figure(total(first).seconds)} s."
            for first, *_ in tied[:_MOST_TIMES]
            if reason == TOO_FEW_ROUNDS
        ]
    return "\n".join(sentences)


def _lead(variant: str, wins: int, races: list[list[Record]]) -> str:
    """Against the strongest rival that ran on the most datasets, whether it won or lost on each."""
    met = ((own, other) for race in races for own, other in permutations(race, 2) if own.variant == variant)
    leads = [
        (pairs, mean_speed_up((total(own), total(other)) for own, other in pairs))
        for pairs in grouped(met, lambda pair: pair[1].variant).values()
    ]
    pairs, lead = min(leads, key=lambda found: (-len(found[0]), found[1].ratio))
    name, rival = map(name_of, pairs[0])
    if len(races) == 1:
        return f"{name} won on {pairs[0][0].dataset}, {lead} as fast as {rival}."
    extent = f"all {len(races)}" if len(pairs) == len(races) else f"the {len(pairs)} where both have a time"
    return (
        f"{name} won on {wins} of {len(races)} datasets. As a geometric mean over {extent}, it was {lead} "
        f"as fast as its strongest rival, {rival}."
    )


def _why_no_winner(race: list[Record]) -> str:
    reasons = (gain(other, race[0]).why_undecided for other in race[1:])
    return next(filter(None, reasons), "no lead beyond its interval")


def _parameters(section: Section) -> str:
    found = (sweep for dataset in section.datasets for sweep in sweeps(dataset))
    lines = []
    for family, own in grouped(found, lambda sweep: sweep.timed[0].family).items():
        wins = Counter(values_of(best) for sweep in own if (best := winner(sweep.timed)))
        outcomes = [f"best in {count} with {values}" for values, count in wins.most_common()]
        if undecided := len(own) - wins.total():
            outcomes.append(f"no combination beat all others in {undecided}")
        lines.append(f"For {family}, of {counted(len(own), 'case')}: {'; '.join(outcomes)}.")
    return "\n".join(lines)


def _rev_deg(section: Section) -> str:
    pairs = [(dataset, *pair) for dataset in section.datasets for pair in order_pairs(dataset)]
    if not pairs:
        return ""
    by_effect = grouped(pairs, lambda pair: direction(total(pair[2]), total(pair[1])))
    faster, slower, same = (by_effect.get(sign, []) for sign in (1, -1, 0))
    text = (
        f"Of {counted(len(pairs), 'pair')} of dataset and variant, rev_deg made {len(faster)} faster and "
        f"{len(slower)} slower, and left {len(same)} undecided."
    )
    if any(gain(*pair[1:]).why_undecided == DIFFERENT_RUNS for pair in same):
        text += _APART
    for word, changed in (("gain", faster), ("loss", [(dataset, b, a) for dataset, a, b in slower])):
        if changed:
            dataset, slow, quick = max(changed, key=lambda pair: gain(*pair[1:]).ratio)
            text += f" Largest {word}: {gain(slow, quick)}, {name_of(slow)} on {dataset.name}."
    return text


def _scaling(section: Section, dimension: str) -> str:
    lines = [(dataset, line) for dataset in section.datasets for line in scaling.series(dataset, dimension)]
    if not lines:
        return ""
    span = min((line.counts[0], -line.counts[-1]) for _, line in lines)
    lines = [(dataset, line) for dataset, line in lines if (line.counts[0], -line.counts[-1]) == span]
    step = f"From {span[0]} to {-span[1]} {NOUNS[dimension]}s"
    gained = [(d, line) for d, line in lines if line.speed_ups[-1].verdict == FASTER]
    if not gained:
        reasons = (line.speed_ups[-1].why_undecided for _, line in lines)
        apart = _APART if DIFFERENT_RUNS in reasons else ""
        return f"{step}, no variant gained beyond its interval.{apart}"
    dataset, best = max(gained, key=lambda pair: pair[1].speed_ups[-1].ratio)
    ends = ((total(line.records[-1]), total(line.records[0])) for _, line in lines)
    mean = mean_speed_up(ends, despite=DIFFERENT_RESOURCES)
    return (
        f"{step}, {len(gained)} of {counted(len(lines), 'case')} gained beyond the interval. "
        f"The speed-up was {mean} as a geometric mean, and at best {best.speed_ups[-1]}, "
        f"{name_of(best.records[0])} on {dataset.name}."
    )


def _published(section: Section) -> list[Finding]:
    if not (compared := comparisons(section)):
        return []
    rankings = [(f"{c.dataset.name} ({order})", c.ranking(order)) for c in compared for order in ORDERS]
    effects = [(c.dataset.name, c.rev_deg()) for c in compared]
    untested = f"Not tested: {listed(c.why_untested for c in compared)}."
    return [
        Finding("Published times", _published_times(compared)),
        Finding("Published ranking", _tally(rankings, "table") or untested),
        Finding("Published effect of rev_deg", _tally(effects, "dataset") or untested),
    ]


def _published_times(compared: list[Comparison]) -> str:
    bests = [
        (min(checked, key=lambda record: total(record).seconds), min(c.theirs.values()))
        for c in compared
        if (checked := [c.ours[cell] for cell in c.rivals if c.ours[cell].checked != NOTHING])
    ]
    if not bests:
        return ""
    best_ratio = against_published((total(ours), theirs) for ours, theirs in bests)
    fastest, *others = dict.fromkeys(name_of(ours) for ours, _ in bests)
    subject = "Each dataset's best variant" if others else fastest
    text = f"{subject} was {best_ratio} as fast here as the best on the study's {MACHINE}"
    if len(bests) > 1:
        text += f", as a geometric mean of {len(bests)} datasets."
    else:
        text += f": {figure(total(bests[0][0]).seconds)} s against {figure(bests[0][1])} s."
    if ratios := [(total(c.ours[cell]), c.theirs[cell]) for c in compared for cell in c.shared]:
        text += (
            f"\nThe published variants themselves were {against_published(ratios)} as fast here, "
            f"as a geometric mean of {counted(len(ratios), 'cell')}."
        )
    return f"{text} The machines differ, so this is no verdict on the programs."


def _tally(verdicts: list[tuple[str, Verdict | None]], noun: str) -> str:
    given = [(name, verdict.outcome) for name, verdict in verdicts if verdict]
    return "\n".join(
        f"{outcome.capitalize()} for {len(cases)} of {counted(len(given), noun)}"
        + ("." if outcome == HELD else f": {listed(name for name, _ in cases)}.")
        for outcome, cases in grouped(given, lambda case: case[1]).items()
    )


def _not_measured(section: Section) -> str:
    untimed = grouped(
        (r for r in section.records if r.status not in (OK, UNTIMED)), lambda record: record.status
    )
    sentences = []
    if not any(record.gpus and record.status == OK for record in section.records):
        sentences.append("No GPU time was measured on this machine.")
    if emulated := untimed.pop(EMULATED, []):
        sentences.append(
            f"Emulation checked the answers of {counted(len(emulated), 'CUDA run')}, and gives no times."
        )
    lines = [" ".join(sentences)]
    unfinished = untimed.pop(UNFINISHED, [])
    partial = [record for record in section.records if "rounds_planned" in record.details]
    for state, own in (("no round yet", unfinished), ("only some rounds", partial)):
        if own:
            lines.append(
                f"Unfinished: {counted(len(own), 'cell')} of {listed(r.dataset for r in own)}, with {state}."
            )
    for status, own in untimed.items():
        example = f" For {own[0].variant}, {own[0].message.rstrip('.')}." if own[0].message else ""
        lines.append(
            f"Without a time: {counted(len(own), 'cell')} ({status}) of {listed(r.variant for r in own)}."
            + example
        )
    return "\n".join(filter(None, lines))
