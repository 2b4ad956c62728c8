"""What one section's records show, in sentences. Every gain that they name follows from its interval."""

from collections import Counter
from itertools import permutations

from scancore.kernel.variant import NOTHING
from scancore.study.bench.record import EMULATED, OK, UNFINISHED, UNTIMED, Record
from scancore.study.datasets.catalogue import MACHINE, ORDERS
from scancore.study.report.grouping import (
    NOUNS,
    Dataset,
    Section,
    gain,
    grouped,
    mean_gain,
    name_of,
    seconds,
    ties,
    total,
    winner,
)
from scancore.study.report.means import in_words, means
from scancore.study.report.parameters import sweeps, values_of, without_the_slowest
from scancore.study.report.reproduction import HELD, Comparison, Verdict, comparisons
from scancore.study.report.scaling import ends, series
from scancore.study.report.statistics import (
    DIFFERENT_RESOURCES,
    DIFFERENT_RUNS,
    FASTER,
    TOO_FEW_ROUNDS,
    against_published,
)
from scancore.study.report.wording import counted, figure, listed

_NOT_MEASURED = "Not measured"
_MOST_TIMES = 3
_TIE = "no lead beyond its interval"

Pair = tuple[Record, Record]  # the new and the old side of a speed-up


def findings(section: Section) -> dict[str, str]:
    """The text under each topic that has any."""
    shown = {record.variant for record in without_the_slowest(section.records)}
    own = [mean for mean in means([section]) if mean.record.variant in shown]
    found = {
        "Fastest on a GPU": _fastest(section, on_gpu=True),
        "Fastest on the CPU": _fastest(section, on_gpu=False),
        "Mean speed-up": "\n".join(sentence[0].upper() + sentence[1:] for sentence in in_words(own)),
        "Parameters": _parameters(section),
        "Vertex order": _rev_deg(section),
        **{f"More {noun}s": _scaling(section, dimension) for dimension, noun in NOUNS.items()},
        **_published(section),
        _NOT_MEASURED: _not_measured(section),
    }
    return {topic: text for topic, text in found.items() if text}


def plain_lines(study: list[Section]) -> list[str]:
    """The findings under their sections' titles. A gap that several sections share is named once."""
    lines: list[str] = []
    for section in study:
        own = {
            f"  {topic}: {line}": topic
            for topic, text in findings(section).items()
            for line in text.splitlines()
        }
        if new := [line for line in own if own[line] != _NOT_MEASURED or line not in lines]:
            lines += [f"{section.title}:", *new]
    return lines


def order_pairs(dataset: Dataset) -> list[Pair]:
    """(rev_deg, original) for each variant that was timed in both."""
    reordered = {record.variant: record for record in dataset.comparable if record.order == "rev_deg"}
    originals = (record for record in dataset.comparable if record.order == "original")
    return [(reordered[old.variant], old) for old in originals if old.variant in reordered]


def _gains(pairs: list[Pair], despite: str = "") -> list[str]:
    """Those beyond their intervals, in words; the largest first."""
    return [
        f"{found}, {name_of(new)} on {new.dataset}"
        for new, old in sorted(pairs, key=lambda pair: -gain(*pair).ratio)
        if (found := gain(new, old, despite)).verdict == FASTER
    ]


def _if_apart(pairs: list[Pair]) -> str:
    is_apart = any(gain(*pair).why_undecided == DIFFERENT_RUNS for pair in pairs)
    return " Some times are from different runs." if is_apart else ""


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
            f"{name_of(race[0])} took {figure(seconds(race[0]))} s on {name}" for name, race in races.items()
        ]
        return f"Only one variant was timed and checked: {listed(alone)}." if alone else ""
    wins = Counter(race[0].variant for race in contested if winner(race))
    sentences = [_lead(variant, count, contested) for variant, count in wins.most_common()]
    undecided = (race for race in contested if not winner(race))
    for reason, tied in grouped(undecided, lambda race: next(filter(None, ties(race)), _TIE)).items():
        advice = (
            "; the setting `together: all` measures them side by side" if reason == DIFFERENT_RUNS else ""
        )
        sentences.append(f"Undecided on {counted(len(tied), 'dataset')}: {reason}{advice}.")
        sentences += [
            f"{name_of(first)} has the lowest time on {first.dataset}, {figure(seconds(first))} s."
            for first, *_ in tied[:_MOST_TIMES]
            if reason == TOO_FEW_ROUNDS
        ]
    return "\n".join(sentences)


def _lead(variant: str, wins: int, races: list[list[Record]]) -> str:
    """Against the strongest rival that ran on the most datasets, whether it won or lost on each."""
    met = ((own, other) for race in races for own, other in permutations(race, 2) if own.variant == variant)
    by_rival = grouped(met, lambda pair: pair[1].variant).values()
    pairs = min(by_rival, key=lambda own: (-len(own), mean_gain(own).ratio))
    lead = mean_gain(pairs)
    name, rival = map(name_of, pairs[0])
    if len(races) == 1:
        return f"{name} won on {pairs[0][0].dataset}, {lead} as fast as {rival}."
    extent = f"all {len(races)}" if len(pairs) == len(races) else f"the {len(pairs)} where both have a time"
    return (
        f"{name} won on {wins} of {len(races)} datasets. As a geometric mean over {extent}, it was {lead} "
        f"as fast as its strongest rival, {rival}."
    )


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
    if not (pairs := [pair for dataset in section.datasets for pair in order_pairs(dataset)]):
        return ""
    faster, slower = _gains(pairs), _gains([(old, new) for new, old in pairs])
    undecided = len(pairs) - len(faster) - len(slower)
    largest = (f" Largest {word}: {own[0]}." for word, own in (("gain", faster), ("loss", slower)) if own)
    return (
        f"Of {counted(len(pairs), 'pair')} of dataset and variant, rev_deg made {len(faster)} faster and "
        f"{len(slower)} slower, and left {undecided} undecided.{_if_apart(pairs)}"
    ) + "".join(largest)


def _scaling(section: Section, dimension: str) -> str:
    """Over the series that span the most."""
    if not (lines := [line for dataset in section.datasets for line in series(dataset, dimension)]):
        return ""
    by_span = grouped(lines, lambda line: (min(line), max(line)))
    low, high = min(by_span, key=lambda span: (span[0], -span[1]))
    pairs, step = list(map(ends, by_span[low, high])), f"From {low} to {high} {NOUNS[dimension]}s"
    if not (gained := _gains(pairs, DIFFERENT_RESOURCES)):
        return f"{step}, no variant gained beyond its interval.{_if_apart(pairs)}"
    mean = mean_gain(pairs, DIFFERENT_RESOURCES)
    return (
        f"{step}, {len(gained)} of {counted(len(pairs), 'case')} gained beyond the interval. "
        f"The speed-up was {mean} as a geometric mean, and at best {gained[0]}."
    )


def _published(section: Section) -> dict[str, str]:
    if not (compared := comparisons(section)):
        return {}
    rankings = {f"{c.dataset.name} ({order})": c.ranking(order) for c in compared for order in ORDERS}
    effects = {c.dataset.name: c.rev_deg() for c in compared}
    untested = f"Not tested: {listed(c.why_untested for c in compared)}."
    return {
        "Published times": _published_times(compared),
        "Published ranking": _tally(rankings, "table") or untested,
        "Published effect of rev_deg": _tally(effects, "dataset") or untested,
    }


def _published_times(compared: list[Comparison]) -> str:
    bests = [
        (min(checked, key=seconds), min(c.theirs.values()))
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
        text += f": {figure(seconds(bests[0][0]))} s against {figure(bests[0][1])} s."
    if ratios := [(total(c.ours[cell]), c.theirs[cell]) for c in compared for cell in c.shared]:
        text += (
            f"\nThe published variants themselves were {against_published(ratios)} as fast here, "
            f"as a geometric mean of {counted(len(ratios), 'cell')}."
        )
    return f"{text} The machines differ, so this is no verdict on the programs."


def _tally(verdicts: dict[str, Verdict | None], noun: str) -> str:
    outcomes = {name: verdict.outcome for name, verdict in verdicts.items() if verdict}
    return "\n".join(
        f"{outcome.capitalize()} for {len(names)} of {counted(len(outcomes), noun)}"
        + ("." if outcome == HELD else f": {listed(names)}.")
        for outcome, names in grouped(outcomes, outcomes.__getitem__).items()
    )


def _not_measured(section: Section) -> str:
    untimed = grouped((r for r in section.records if r.status not in (OK, UNTIMED)), lambda r: r.status)
    lines = []
    if not any(record.gpus and record.status == OK for record in section.records):
        lines.append("No GPU time was measured on this machine.")
    if emulated := untimed.pop(EMULATED, []):
        lines.append(
            f"Emulation checked the answers of {counted(len(emulated), 'CUDA run')}, and gives no times."
        )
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
    return "\n".join(lines)
