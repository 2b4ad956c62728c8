"""A table as plain text cells, and its Markdown and LaTeX. All escaping happens here."""

import html
import re
import textwrap
from dataclasses import dataclass, field

from scancore.study.report.statistics import APART_MARK, APART_NOTE
from scancore.study.report.wording import one_line

ABSENT = "\N{EN DASH}"

_FLOATS_AT_ONCE = 12  # LaTeX gives up on a long run of floats with no text between them
_ROWS_ON_A_PAGE = 40
_FLOATS = {"column": "table", "page": "table*"}
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
# An underscore between two letters or digits is no emphasis, so names like rev_deg stay readable.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\N{PLUS-MINUS SIGN}": r"$\pm$",
        ABSENT: "--",
        APART_MARK: r"$\dagger$",
    }
)


@dataclass(frozen=True)
class Table:
    """The first `text_columns` are set left and the others right. A short row's last cell fills it."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    text_columns: int = 1
    bold_cells: frozenset[tuple[int, int]] = frozenset()  # (row, column)
    unit: str = "Seconds."
    gist: str = ""  # what the page says of it while it is folded

    def __post_init__(self) -> None:
        if any(APART_MARK in cell for row in self.rows for cell in row):
            self.notes.append(APART_NOTE)


@dataclass(frozen=True)
class Document:
    title: str
    preface: list[str]
    lacking: str  # stands in for the preface if there is no table
    all_chapters: dict[str, list[Table]]  # by title

    @property
    def chapters(self) -> dict[str, list[Table]]:
        return {title: tables for title, tables in self.all_chapters.items() if tables}

    @property
    def row_count(self) -> int:
        return sum(len(table.rows) for tables in self.chapters.values() for table in tables)

    @property
    def opening(self) -> list[str]:
        return self.preface if self.chapters else [self.lacking]


def whole_number(value: int | None) -> str:
    return ABSENT if value is None else f"{value:,}"


def markdown(document: Document) -> str:
    blocks = [f"# {document.title}", *map(markdown_text, document.opening)]
    for chapter, tables in document.chapters.items():
        blocks.append(f"## {markdown_text(chapter)}")
        for table in tables:
            blocks += [f"### {markdown_text(table.title)}", markdown_table(table)]
            blocks += map(markdown_text, table.notes)
    return "\n\n".join(blocks) + "\n"


def latex(document: Document, width: str = "page") -> str:
    """Floats to \\input or paste into a paper."""
    needs = f"{document.title}. Needs \\usepackage{{booktabs}}; with graphicx, wide tables shrink to fit."
    blocks = ["\n".join(f"% {line}" for line in (needs, *document.opening))]
    stem = re.sub(r"[^a-z0-9]+", "-", document.title.lower())
    for chapter, tables in document.chapters.items():
        for table in tables:
            for start in range(0, len(table.rows), _ROWS_ON_A_PAGE):
                number = len(blocks)
                text = _latex_table(table, start, chapter, f"tab:{stem}-{number}", _FLOATS[width])
                blocks.append(text if number % _FLOATS_AT_ONCE else f"{text}\n\\clearpage")
    return "\n\n".join(blocks) + "\n"


def markdown_text(text: str) -> str:
    return html.escape(_MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(text)), quote=False).replace("&amp; ", "& ")


def markdown_table(table: Table) -> str:
    width = len(table.headings)
    lines = [list(map(markdown_text, table.headings))]
    lines.append(["---" if column < table.text_columns else "---:" for column in range(width)])
    for index, row in enumerate(table.rows):
        cells = [markdown_text(cell) for cell in row] + [""] * (width - len(row))
        lines.append(
            [
                f"**{cell}**" if cell and (index, at) in table.bold_cells else cell
                for at, cell in enumerate(cells)
            ]
        )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _latex_text(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _latex_table(table: Table, start: int, chapter: str, label: str, kind: str) -> str:
    """A float cannot break, so it has only the rows from `start` that fit a page."""
    width, title = len(table.headings), table.title + (", continued." if start else ".")
    caption = _latex_text(" ".join(filter(None, [title, table.unit, f"{chapter}."])))
    lines = [rf"\begin{{{kind}}}[htbp]", rf"\caption{{{caption}}}", rf"\label{{{label}}}"]
    lines += [r"\smallskip\centering\footnotesize", r"\providecommand{\resizebox}[3]{#3}"]
    lines += [r"\setlength{\tabcolsep}{3pt}", _SHRINK_TO_FIT + "{%"]
    lines.append(rf"\begin{{tabular}}{{{'l' * table.text_columns}{'r' * (width - table.text_columns)}}}")
    lines += [r"\toprule", " & ".join(map(_latex_heading, table.headings)) + r" \\", r"\midrule"]
    for index, row in enumerate(table.rows[start : start + _ROWS_ON_A_PAGE], start):
        cells = [
            rf"\textbf{{{cell}}}" if (index, at) in table.bold_cells else cell
            for at, cell in enumerate(map(_latex_text, row))
        ]
        if len(row) < width:
            cells[-1] = rf"\multicolumn{{{width - len(row) + 1}}}{{l}}{{{cells[-1]}}}"
        lines.append(" & ".join(cells) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}}"]
    lines += [rf"\par\smallskip\raggedright {_latex_text(note)}" for note in table.notes]
    return "\n".join([*lines, rf"\end{{{kind}}}"])


def _latex_heading(heading: str) -> str:
    lines = map(_latex_text, textwrap.wrap(heading, 10, break_long_words=False))
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {line}" for line in lines) + "}"
