"""The config's `figures`: the datasets and variants that go into a paper, their order and their labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scancore.study.bench.record import Record
from scancore.study.report.baselines import choose_baselines
from scancore.study.report.grouping import Labelled


class Figures(NamedTuple):
    width: str = "page"
    datasets: Mapping[str, str | None] = {}
    variants: Mapping[str, str | None] = {}

    def shown(self, records: Sequence[Record]) -> Sequence[Record]:
        """The name of an entry with lists or parameters stands for all of its members."""
        if not (self.datasets or self.variants):
            return records
        found = []
        for record in records:
            dataset = _place_and_label(self.datasets, record.dataset, record.dataset.rpartition("/")[0])
            if dataset and (variant := _place_and_label(self.variants, record.variant, record.family)):
                found.append(
                    (dataset[0], Labelled(**vars(record), labels=(dataset[1], variant[1]), place=variant[0]))
                )
        shown = [record for _, record in sorted(found, key=lambda pair: pair[0])]
        names = [record.variant for record in sorted(shown, key=lambda record: record.place)]
        if any(record.baseline not in ("", *names) for record in shown):
            choose_baselines(shown, names)
        return shown


PLAIN = Figures()  # everything, under its own name


def _place_and_label(labels: Mapping[str, str | None], name: str, family: str) -> tuple[int, str] | None:
    key = name if name in labels else family
    if key not in labels:
        return None if labels else (0, name)
    return list(labels).index(key), name.replace(key, labels[key] or key, 1)
