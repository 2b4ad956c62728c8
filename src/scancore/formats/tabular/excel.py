"""Excel workbooks, through openpyxl. A sheet is read as the same table in CSV would be."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import IO, Any

import openpyxl

from scancore.formats import recognise
from scancore.formats.compression import naming_damage
from scancore.formats.folders import choose_file
from scancore.formats.parser import Text
from scancore.formats.request import Request
from scancore.formats.tabular import edge_list, lists, matrix
from scancore.formats.tabular.sample import take_sample
from scancore.graph.csr import Graph
from scancore.support.errors import InputError

_READERS = {"edges": edge_list.read, "adjlist": lists.read, "matrix": matrix.read}
_UNSOLVED = re.compile(r"=formula in ([A-Z]+\d+)")


def read(file: IO[bytes], request: Request) -> Graph:
    # openpyxl warns of styles and extensions that it does not keep. It parses with defusedxml.
    with naming_damage("Excel"), warnings.catch_warnings(action="ignore"):
        filled = {
            sheet.title: sheet for sheet in _sheets(file, False) if any(any(row) for row in sheet.values)
        }
        name = choose_file(list(filled), request.member, "sheets")
        rows = []
        for row in filled[name].iter_rows():
            request.allowance.spend(len(row))
            rows.append(list(map(_text, row)))
        if any(map(_UNSOLVED.match, chain(*rows))):
            results = next(sheet for sheet in _sheets(file, True) if sheet.title == name)
            rows = [list(map(_solved, *pair)) for pair in zip(rows, results.iter_rows(), strict=True)]
    if len(filled) > 1:
        request.remark(f"read the sheet {name!r}; --member picks another")
    text = Text.of_rows(rows)
    request = replace(request, separator=",", format=request.format if request.format in _READERS else None)
    try:
        format = request.format or recognise.table_format(take_sample(text, request), request)
        graph = _READERS[format](text, request)
    except InputError:
        _refuse_unsolved(chain(*rows))
        raise
    _refuse_unsolved([*graph.ids.tolist(), request.values.unreadable])
    return graph


def _sheets(file: IO[bytes], with_results: bool) -> list:
    sheets = openpyxl.load_workbook(file, read_only=True, data_only=with_results).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    return sheets


def _text(cell: Any) -> str:
    """A formula becomes a name. If it has no stored value, that shows whether the graph depends on it."""
    if cell.data_type == "f":
        return f"=formula in {cell.coordinate}"
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None or cell.data_type == "e" else " ".join(str(value).splitlines())


def _solved(text: str, result: Any) -> str:
    return text if result.value is None and result.data_type != "str" else _text(result)


def _refuse_unsolved(cells: Iterable) -> None:
    if found := _UNSOLVED.search(" ".join(map(str, cells))):
        raise InputError(
            f"the formula in {found[1]} has no stored value; open the workbook and save it again"
        )
