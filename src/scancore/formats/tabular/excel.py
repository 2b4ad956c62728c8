"""Excel workbooks, through openpyxl. A sheet is read as the same table in CSV would be."""

import csv
import io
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

_READERS = {"edges": edge_list.read, "adjlist": lists.read, "matrix": matrix.read}


def read(file: IO[bytes], request: Request) -> Graph:
    content = io.StringIO()
    # openpyxl warns of styles and extensions that it does not keep. It parses with defusedxml.
    with naming_damage("Excel"), warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
        filled = {sheet.title: sheet for sheet in sheets if any(any(row) for row in sheet.values)}
        name = choose_file(list(filled), request.member, "sheets")
        writer = csv.writer(content, lineterminator="\n")
        for row in filled[name].iter_rows():
            request.allowance.spend(len(row))
            writer.writerow(map(_text, row))
    text = Text(io.BytesIO(content.getvalue().encode()).read)
    format, request = request.format, replace(request, separator=",")
    if format not in _READERS:
        request = replace(request, format=None)
        format = recognise.table_format(take_sample(text, request), request)
    graph = _READERS[format](text, request)
    if len(filled) > 1:
        graph.notes["remarks"].insert(0, f"read the sheet {name!r}; --member picks another")
    return graph


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None or cell.data_type == "e" else " ".join(str(value).splitlines())
