"""Excel workbooks, through openpyxl. A sheet is read as the same table in CSV would be."""

import csv
import io
import re
import warnings
from dataclasses import replace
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


def read(file: IO[bytes], request: Request) -> Graph:
    content, unsolved = io.StringIO(), list[str]()
    # openpyxl warns of styles and extensions that it does not keep. It parses with defusedxml.
    with naming_damage("Excel"), warnings.catch_warnings(action="ignore"):
        filled = {
            sheet.title: sheet for sheet in _sheets(file, False) if any(any(row) for row in sheet.values)
        }
        name = choose_file(list(filled), request.member, "sheets")
        rows = []
        for row in filled[name].iter_rows():
            request.allowance.spend(len(row))
            rows.append([cell if cell.data_type == "f" else _text(cell) for cell in row])
        if not all(isinstance(cell, str) for row in rows for cell in row):
            results = next(sheet for sheet in _sheets(file, True) if sheet.title == name).iter_rows()
            for row, solved in zip(rows, results, strict=True):
                row[:] = (_result(cell, result, unsolved) for cell, result in zip(row, solved, strict=True))
        csv.writer(content, lineterminator="\n").writerows(rows)
    try:
        graph = _read_csv(Text.of(content.getvalue()), replace(request, separator=","))
    except InputError:
        _refuse_any(unsolved)
        raise
    used = [*map(str, graph.ids.tolist()), request.values.unreadable] if unsolved else []
    _refuse_any(re.findall(r"=formula in ([A-Z]+\d+)", " ".join(used)))
    if len(filled) > 1:
        graph.notes["remarks"].insert(0, f"read the sheet {name!r}; --member picks another")
    return graph


def _sheets(file: IO[bytes], with_results: bool) -> list:
    sheets = openpyxl.load_workbook(file, read_only=True, data_only=with_results).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    return sheets


def _read_csv(text: Text, request: Request) -> Graph:
    if request.format not in _READERS:
        request = replace(request, format=None)
    return _READERS[request.format or recognise.table_format(take_sample(text, request), request)](
        text, request
    )


def _result(cell: Any, result: Any, unsolved: list[str]) -> str:
    """A formula without a stored value becomes a name, which shows whether the graph depends on it."""
    if isinstance(cell, str):
        return cell
    if result.value is not None or result.data_type == "str":
        return _text(result)
    unsolved.append(cell.coordinate)
    return f"=formula in {cell.coordinate}"


def _refuse_any(cells: list[str]) -> None:
    if cells:
        raise InputError(
            f"the formula in {cells[0]} has no stored value; open the workbook and save it again"
        )


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None or cell.data_type == "e" else " ".join(str(value).splitlines())
