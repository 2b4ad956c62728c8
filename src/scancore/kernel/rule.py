"""SCAN's two parameters, in the integer form that decides ties exactly."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Integral

from scancore.support.errors import InputError

Eps = float | str | Decimal | Fraction

# Degrees are below 2^31, so no squared similarity has a larger denominator than this.
_LARGEST_DENOMINATOR = 2**62
_BELOW_EVERY_SIMILARITY = Decimal("1e-20")


@dataclass(frozen=True)
class CoreRule:
    """An edge is similar when (common + 2)^2 * denominator >= (deg u + 1) * (deg v + 1) * numerator.

    Each of the four factors fits 63 bits; the two products need 128. A core has `mu` similar edges.
    """

    eps: Fraction
    mu: int
    numerator: int
    denominator: int

    @classmethod
    def parse(cls, eps: Eps, mu: int) -> "CoreRule":
        if isinstance(mu, bool) or not isinstance(mu, Integral) or mu < 1:
            raise InputError(f"mu must be a whole number of at least 1, not {mu}")
        exact = _as_written(eps)
        squared = _round_up(exact * exact)
        return cls(exact, min(int(mu), 2**31 - 1), squared.numerator, squared.denominator)


def _as_written(eps: Eps) -> Fraction:
    """The decimal that the user wrote: the float 0.2 means 1/5."""
    try:
        value = eps if isinstance(eps, Fraction) else Decimal(str(eps))
        in_range = 0 < value <= 1
    except InvalidOperation:
        in_range = False
    if not in_range:
        raise InputError(f"eps must be a number above 0 and at most 1, not {eps}")
    return Fraction(max(value, _BELOW_EVERY_SIMILARITY))


def _round_up(value: Fraction) -> Fraction:
    """The least fraction at or above `value` that a squared similarity could be: it decides alike."""
    nearest = value.limit_denominator(_LARGEST_DENOMINATOR)
    if nearest >= value:
        return nearest
    # The next term c/d of the Farey sequence after a/b has c*b - a*d = 1 and the largest d allowed.
    a, b = nearest.numerator, nearest.denominator
    d = _LARGEST_DENOMINATOR - (_LARGEST_DENOMINATOR + pow(a, -1, b)) % b
    return Fraction((1 + a * d) // b, d)
