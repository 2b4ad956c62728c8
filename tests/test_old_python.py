"""What the oldest supported Python gets wrong, and a newer one would not show."""

import ast
import re

from tests.support.graphs import REPOSITORY

_POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, and so on Debian 12, (x)*+ keeps what a failed last try took. (?>(x)*) is sound."""
    found = [
        f"{file.relative_to(REPOSITORY)}:{node.lineno}"
        for file in (REPOSITORY / "src").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and _POSSESSIVE_GROUP.search(str(node.value))
    ]
    assert found == []
