"""Run a user's count function without a GPU, and then compile the kernels that it has."""

import logging
from collections.abc import Callable

from scancore.cuda.device import reporting_unusable
from scancore.cuda.discovery import check_emulated_size, require_numba_cuda
from scancore.cuda.emulator.on_the_host import HostCuda
from scancore.cuda.language import Kernel
from scancore.cuda.launcher import Method
from scancore.graph.csr import Graph
from scancore.kernel.contract import CountFunction, KernelRun, Options
from scancore.kernel.rule import CoreRule
from scancore.support.errors import UnavailableError, naming_the_users_line


def emulate(
    load: Callable[[], CountFunction], graph: Graph, options: Options, rule: CoreRule | None
) -> KernelRun:
    """A kernel that does not compile is reported as such, even if its run has failed too."""
    host, kernels = HostCuda(options.gpus), list[Kernel]()
    try:
        with naming_the_users_line(), host.standing_in():
            count = load()
            if isinstance(count, Method):
                kernels += [kernel.given(options.params) for kernel in count.kernels]
            else:
                check_emulated_size(graph)
            run = count(graph, options, rule)
    except Exception:
        _compile(host, kernels)
        raise
    _compile(host, kernels)
    return run


def _compile(host: HostCuda, kernels: list[Kernel]) -> None:
    if not (host.launched or kernels):
        return
    try:
        require_numba_cuda()
        with reporting_unusable("CUDA's compiler does not work"):
            from scancore.cuda import compiler

            compiler.check_types(lambda: None, ())
    except UnavailableError as error:
        logging.getLogger(__name__).warning(
            f"The kernel was not compiled, so its types are unchecked: {error}"
        )
        return
    for (source, given), declared in host.launched.items():
        compiler.check_types(source, compiler.as_declared(source, given, declared) if declared else given)
    for kernel in kernels:
        compiler.check_types(kernel.source, compiler.signature(kernel), kernel.constants)
