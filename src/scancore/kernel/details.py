"""What a run may report beside its counts. Run records keep it as JSON."""

from typing import TypedDict


class Details(TypedDict, total=False):
    """A user's kernel may add keys of its own. Times end in `_s`, and are dropped from an untimed run."""

    layout: str  # of cpu-pivot: "lists", "words", "shortrows" or "credits"
    # GPUs
    copied_bytes: int  # in both directions, over all of them
    peer_bytes: int  # the part of that which went from GPU to GPU
    peak_device_bytes: int
    busy_s: list[float]  # for each GPU
    task_s: list[float]  # for each range of rows
    by_kernel_s: dict[str, float]  # by CUDA events, on the GPU whose kernels took longest
    is_simulated: bool  # it ran in numba's CUDA simulator, so no time counts
    counting_s: float  # cuda-pivot's counting phase, until the last GPU has finished it
    at_least_s: float  # a lower bound for a cell that gpu-check stopped as too slow
    gpu_memory: int  # the limit that gpu-check was given
    # MPI
    ranks: int
    nodes: int
    rank_cores: list[int]  # the cores that each rank had, where ranks divide those that they share
    exchange: str  # `collectives`, as a sentence
    collectives: dict[str, str]  # the method that each one used, and why
    communication_s: float
    communication_bytes: int
    # The workflow
    clustering_s: float  # ppSCAN's time for the whole clustering
    rounds_planned: int  # where fewer are done so far
    offered: int  # the GPUs or cores that a cell found, where they were too few
