"""The one digest that says whether code has changed, for the compile caches and the workflow alike.

It covers a file and the files that it imports, as Python parses them. Comments, docstrings, layout, dates
and the names and places of scancore's own files are no part of it.
"""

import ast
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).parents[1]

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class _Import(NamedTuple):
    module: str
    level: int = 0  # the dots of a relative import
    binds: str = ""  # the name that it gives, if it is left out of the file's digest


class _Parsed(NamedTuple):
    digest: str
    imports: list[_Import]


def source_digest(files: Iterable[Path]) -> str:
    """Of Python files, such as `imported_files` finds. An import of ours counts by the code that it gets."""
    digests = {file: _parsed(file).digest for file in files}
    parts = list(digests.values())
    for file, digest in digests.items():
        for module, _, binds in filter(attrgetter("binds"), _parsed(file).imports):
            home = module_file(module) or module_file(module.rpartition(".")[0])
            parts.append(f"{digest} {binds} {digests.get(home) if home else None}")
    return digest_of(part.encode() for part in sorted(parts))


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
        for module, level, _ in _parsed(file).imports:
            if level:
                pending += _within(file.parents[level - 1 : level], module.split("."))
            elif follows(module):
                pending += filter(None, [module_file(module, folders)])
    return sorted(found)


def module_file(module: str, folders: Sequence[Path] = ()) -> Path | None:
    """Where a module of scancore or of `folders` lies. Nothing is imported."""
    package, *inner = module.split(".")
    if package == "scancore":
        return _own_file(*inner)
    return next(_within(folders, [package, *inner]), None)


@cache
def _own_file(*names: str) -> Path | None:
    return next(_within([PACKAGE], list(names)), None)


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
    """Drop the docstrings and our own imports. In `from a import b`, both a and a.b may be modules."""
    if isinstance(node, ast.Import):
        yield from (_Import(alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield _Import(node.module or "", node.level)
        for alias in node.names:
            binds = f"{alias.name} as {alias.asname}" if _is_own_import(node) else ""
            yield _Import(".".join(filter(None, [node.module, alias.name])), node.level, binds)
    elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        node.body.clear()
    else:
        for block in (getattr(node, field, []) for field in _BLOCKS):
            for statement in block:
                yield from _strip_and_find_imports(statement)
            block[:] = [line for line in block if not (_is_docstring(line) or _is_own_import(line))]


def _is_own_import(statement: ast.AST) -> bool:
    return isinstance(statement, ast.ImportFrom) and (statement.module or "").startswith("scancore.")


def _is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
