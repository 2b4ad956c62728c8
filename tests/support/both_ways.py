"""A pytest plugin: a routine that a command could interpret is run both ways, which must agree to the bit."""

from functools import cache
from threading import Lock

import numpy as np
from numba.core.registry import CPUDispatcher

from scancore.support import interpreter, machine_numbers, numba_internals

UNSET = 0xA5
MOST_CALLS = 25  # of one routine in one test
turn, calls, checked = Lock(), {}, set()


def arrays_in(value):
    if isinstance(value, tuple):
        return [array for part in value for array in arrays_in(part)]
    return [value] if isinstance(value, np.ndarray) and value.flags.writeable else []


def unset(shape, dtype=float):
    array = np.empty(shape, dtype)
    array.view(np.uint8).fill(UNSET)
    return machine_numbers.entered(array)


def agree(plain, compiled):
    if isinstance(compiled, tuple):
        return all(map(agree, plain, compiled))
    if not isinstance(compiled, np.ndarray):
        return type(plain) is type(compiled) and plain == compiled
    assert (type(plain), plain.dtype, plain.shape) == (np.ndarray, compiled.dtype, compiled.shape)
    ours, theirs = (np.ascontiguousarray(array).view(np.uint8) for array in (plain, compiled))
    return bool(((ours == theirs) | (ours == UNSET)).all())


@cache
def compiled_for(routine):
    twin = CPUDispatcher(routine.py_func, {}, routine.targetoptions, numba_internals._RoutineCompiler)
    twin._cache = routine._cache
    return twin


def both_ways(routine, arguments):
    plain, name = interpreter.Interpreted(routine.py_func), routine.py_func.__name__
    with turn:
        interpreter.Interpreted.is_input_large = False
        calls[routine] = calls.get(routine, 0) + 1
        if calls[routine] > MOST_CALLS or not plain.suits(arguments):
            return compiled_for(routine)(*arguments)
        arrays = arrays_in(arguments)
        before, result = [array.copy() for array in arrays], plain(*arguments)
        after = [array.copy() for array in arrays]
        for array, saved in zip(arrays, before, strict=True):
            array[...] = saved
        expected = compiled_for(routine)(*arguments)
        assert agree(result, expected), f"{name} returns {result}, not {expected}"
        for place, (ours, theirs) in enumerate(zip(after, arrays, strict=True)):
            assert ours.tobytes() == theirs.tobytes(), f"{name} leaves {ours} in array {place}, not {theirs}"
        checked.add(routine)
        return expected


def pytest_configure():
    machine_numbers.Numpy.empty = staticmethod(unset)
    numba_internals._Routine._compile_for_args = lambda self, *_: lambda *given: both_ways(self, given)


def pytest_runtest_setup():
    calls.clear()


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Run both ways: {' '.join(sorted(r.py_func.__name__ for r in checked))}")
