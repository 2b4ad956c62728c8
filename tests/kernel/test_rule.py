from decimal import Decimal
from fractions import Fraction
from math import isqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from scancore.kernel.rule import CoreRule
from scancore.scan.similarity import Bound, fewest_common, is_similar
from scancore.support.errors import InputError

DEGREES = st.integers(1, 50) | st.integers(1, 2**31 - 3)
DECIMALS = st.integers(1, 40).flatmap(lambda places: st.integers(1, 10**places).map(f"{{}}e-{places}".format))


@njit
def decide(common, degree_u, degree_v, bounds):
    similar = is_similar(common, degree_u, degree_v, bounds.numerator, bounds.denominator)
    return similar, fewest_common(degree_u, degree_v, bounds)


@settings(max_examples=1000)
@given(DECIMALS, DEGREES, DEGREES, st.booleans())
def test_the_verdict_turns_exactly_at_eps(eps, degree_u, degree_v, equal):
    degree_v = degree_u if equal else degree_v
    rule = CoreRule.parse(eps, 1)
    bounds = Bound.of(rule)
    least_square = Fraction(eps) ** 2 * (degree_u + 1) * (degree_v + 1)
    needed = isqrt(-(-least_square // 1) - 1) + 1 - 2
    assert decide(needed, degree_u, degree_v, bounds) == (True, needed)
    assert not decide(needed - 1, degree_u, degree_v, bounds)[0]


@pytest.mark.parametrize("eps", [0.2, "0.2", " .20", "2e-1", Decimal("0.2"), Fraction(1, 5), np.float32(0.2)])
def test_eps_is_the_decimal_that_was_written(eps):
    assert CoreRule.parse(eps, 5).eps == Fraction(1, 5)


@pytest.mark.parametrize("eps", [0, -0.1, 1.0001, "nan", "inf", "0,2", "", None, "1e999999999", True])
def test_a_bad_eps_is_refused_by_name(eps):
    with pytest.raises(InputError, match="eps must"):
        CoreRule.parse(eps, 5)


@pytest.mark.parametrize("mu", [0, -1, 2.5, "5", None, True])
def test_a_bad_mu_is_refused_by_name(mu):
    with pytest.raises(InputError, match="mu must"):
        CoreRule.parse(0.2, mu)
