"""A cached property that a fork cannot leave locked."""

import functools
from contextlib import nullcontext
from typing import TypeVar

Value = TypeVar("Value")


class cached_property(functools.cached_property[Value]):  # noqa: TID251
    """Python 3.11 has one lock for all instances, which a child may inherit as held. 3.12 has none."""

    lock = property(lambda _: nullcontext(), lambda *_: None)  # type: ignore[assignment]
