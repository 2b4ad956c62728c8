"""Checks of the arguments that several functions take."""

from numbers import Integral
from typing import Any

from scancore.support.errors import InputError


def require_whole(what: str, number: Any, least: int) -> None:
    """None passes, since it stands for a choice that was not made."""
    if number is not None and (
        isinstance(number, bool) or not isinstance(number, Integral) or number < least
    ):
        raise InputError(f"{what} must be a whole number of at least {least}, not {number!r}")
