"""The one digest that says whether code has changed, for the compile caches and the workflow alike.

It covers a file and the files that it imports, as Python parses them. Comments, docstrings, layout, dates
and the place of the checkout are no part of it.
"""

import ast
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import scancore

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class _Import(NamedTuple):
    module: str
    level: int  # the dots of a relative import


class _Parsed(NamedTuple):
    digest: str
    imports: list[_Import]


def source_digest(files: Iterable[Path]) -> str:
    """Of Python files, such as `imported_files` finds."""
    return digest_of(digest.encode() for digest in sorted(_parsed(file).digest for file in files))


def digest_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:16]


def imported_files(
    roots: Iterable[Path], folders: Sequence[Path] = (), follows: Callable[[str], bool] = lambda _: True
) -> list[Path]:
    """The roots and all that they import from scancore or from `folders`, if `follows` takes its name."""
    found, pending = set(), list(roots)
    while pending:
        if (file := pending.pop()) in found:
            continue
        found.add(file)
        for module, level in _parsed(file).imports:
            if level:
                pending += _within(file.parents[level - 1 : level], module.split("."))
            elif follows(module):
                pending += filter(None, [module_file(module, folders)])
    return sorted(found)


def module_file(module: str, folders: Sequence[Path] = ()) -> Path | None:
    """Where a module of scancore or of `folders` lies. Nothing is imported."""
    package, *inner = module.split(".")
    if package == "scancore":
        return next(_within(map(Path, scancore.__path__), inner), None)
    return next(_within(folders, [package, *inner]), None)


def _within(folders: Iterable[Path], names: list[str]) -> Iterator[Path]:
    for folder in folders:
        path = folder.joinpath(*names)
        yield from filter(Path.is_file, [path / "__init__.py", path.with_name(f"{path.name}.py")])


@cache
def _parsed(file: Path) -> _Parsed:
    content = file.read_bytes()
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # whatever runs the file reports that
        return _Parsed(digest_of([content]), [])
    imports = list(_strip_and_find_imports(tree))
    return _Parsed(digest_of([ast.unparse(tree).encode()]), imports)


def _strip_and_find_imports(node: ast.AST) -> Iterator[_Import]:
    """Drop the docstrings. In `from a import b`, both a and a.b may be modules."""
    if isinstance(node, ast.Import):
        yield from (_Import(alias.name, 0) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        for name in ["", *(alias.name for alias in node.names)]:
            yield _Import(".".join(filter(None, [node.module, name])), node.level)
    elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
        for block in (getattr(node, field, []) for field in _BLOCKS):
            block[:] = [statement for statement in block if not _is_docstring(statement)]
            for statement in block:
                yield from _strip_and_find_imports(statement)


def _is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
