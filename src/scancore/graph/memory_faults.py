"""Name the cause when a mapped file is overwritten under running code, in place of dying by a bare signal."""

import ctypes
import os
import signal
from threading import Lock
from typing import Any
from weakref import WeakSet

_libc, _first_fault = ctypes.CDLL(None), Lock()
_files = WeakSet[Any]()


def explain_faults(file: Any) -> None:
    """While `file` lives, a fault ends the process with file.change(), if that is a message."""
    _files.add(file)
    for number in (signal.SIGBUS, signal.SIGSEGV):
        action = (ctypes.c_void_p * 64)()  # room for a struct sigaction, which starts with the handler
        _libc.sigaction(number, None, action)
        if not action[0]:  # a debugger's or a library's own handler stays
            _libc.signal(number, _on_fault)


@ctypes.CFUNCTYPE(None, ctypes.c_int)
def _on_fault(number: int) -> None:
    """Python's own handlers would return to the faulting instruction before they ran."""
    with _first_fault:
        for message in filter(None, (file.change() for file in _files)):
            os.write(2, f"scancore: {message}\n".encode(errors="replace"))
            os._exit(1)
        _libc.signal(number, None)
        signal.raise_signal(number)
