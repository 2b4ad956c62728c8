"""Find the GPUs of this machine, and open real or emulated devices. Importing this loads no CUDA."""

import ctypes
import logging
import re
import sys
from contextlib import suppress
from importlib.util import find_spec

from scancore.cuda.device import INSTALL_ADVICE, Device, reporting_unusable
from scancore.graph.csr import Graph
from scancore.kernel.contract import Options
from scancore.support.errors import InputError, UnavailableError
from scancore.support.parallel import thread_count

# Starting CUDA takes a second or two, in which a CPU thread counts about this many edges.
_EDGES_WHILE_CUDA_STARTS = 4_000_000
_SLOW_TO_EMULATE = 30_000
_TOO_LARGE_TO_EMULATE = 1_000_000
_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_NO_DEVICE = 100  # cuInit's status
_OLDEST_NUMBA_CUDA = "0.30.4"


def gpu_names() -> list[str]:
    """The GPUs that can be used here: none without a driver or without numba-cuda."""
    return cards() if find_spec("numba_cuda") else []


def worth_a_gpu(graph: Graph, threads: int | None = None) -> bool:
    """Whether a GPU is here, and would finish before that many CPU threads."""
    return graph.edges >= _EDGES_WHILE_CUDA_STARTS * thread_count(threads) and bool(cards())


def open_devices(graph: Graph, options: Options) -> list[Device]:
    if options.emulate:
        from scancore.cuda.emulator import EmulatedDevice

        check_emulated_size(graph)
        return [EmulatedDevice() for _ in range(options.gpus)]
    require_gpus(options.first_gpu + options.gpus)
    with reporting_unusable():
        from scancore.cuda.driver import Gpu

    return [Gpu(options.first_gpu + number) for number in range(options.gpus)]


def require_gpus(wanted: int) -> None:
    found = len(cards())
    if found == 0:
        raise UnavailableError(f"{_why_no_card()}; --emulate runs small graphs without a GPU")
    require_numba_cuda()
    if found < wanted:
        raise UnavailableError(f"this needs {wanted} GPUs, and the machine has {found}")


def require_numba_cuda() -> None:
    """A GPU host may bring its own, which pip has not checked against numba."""
    from importlib.metadata import version

    if not find_spec("numba_cuda"):
        raise UnavailableError(f"GPU kernels need numba-cuda: {INSTALL_ADVICE}")
    found = version("numba-cuda")
    if _release(found) < _release(_OLDEST_NUMBA_CUDA):
        raise UnavailableError(
            f"numba {version('numba')} needs numba-cuda {_OLDEST_NUMBA_CUDA}, and this is {found}: "
            f"{INSTALL_ADVICE}"
        )


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _why_no_card() -> str:
    with suppress(OSError):
        driver, cause = ctypes.CDLL(_DRIVER), ctypes.c_char_p(b"")
        if (status := driver.cuInit(0)) not in (0, _NO_DEVICE):
            driver.cuGetErrorString(status, ctypes.byref(cause))
            return f"NVIDIA's driver does not start: {(cause.value or b'').decode()} (CUDA error {status})"
    return "there is no usable NVIDIA GPU here"


def cards() -> list[str]:
    """Ask the driver itself, which is far quicker than importing numba-cuda."""
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError:
        return []
    count, device, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    names = []
    for number in range(count.value):
        if driver.cuDeviceGet(ctypes.byref(device), number) or driver.cuDeviceGetName(name, 256, device):
            break
        names.append(name.value.decode())
    return names


def driver_versions() -> dict[str, str]:
    """The driver's release, and the newest CUDA that it runs, as far as its libraries tell them."""
    found, number, text = {}, ctypes.c_int(), ctypes.create_string_buffer(80)
    with suppress(OSError):
        if not ctypes.CDLL(_DRIVER).cuDriverGetVersion(ctypes.byref(number)):
            found["cuda"] = f"{number.value // 1000}.{number.value % 1000 // 10}"
        management = ctypes.CDLL("libnvidia-ml.so.1")
        if not management.nvmlInit_v2():
            if not management.nvmlSystemGetDriverVersion(text, len(text)):
                found["nvidia-driver"] = text.value.decode()
            management.nvmlShutdown()
    return found


def check_emulated_size(graph: Graph) -> None:
    size = max(graph.edges, graph.vertices)
    if size > _TOO_LARGE_TO_EMULATE:
        raise InputError(
            f"this graph is too large to emulate: the limit is {_TOO_LARGE_TO_EMULATE:,} edges or vertices, "
            f"and it has {size:,}. cpu-pivot gives the same result"
        )
    if graph.edges > _SLOW_TO_EMULATE:
        logging.getLogger(__name__).warning(
            f"Emulating a GPU on {graph.edges:,} edges may take minutes; cpu-pivot gives the same result."
        )
