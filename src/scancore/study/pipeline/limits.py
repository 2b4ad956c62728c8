"""What the workflow tells a round about its time, its run and its place on a cluster."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """How a cell is run. A change to any of this measures nothing again."""

    timeout_s: float = 3600
    run: str = ""  # the same for rounds that took turns with each other
    slurm_mpi: str | None = None  # the config's slurm.mpi; None when not on Slurm, as are the rest
    slurm_gpus: int = 0  # requested for each rank
    slurm_cores: int = 0
    shared_node: bool = False
    attempt: int = 1
    attempts: int = 1

    def ranks_per_node(self, ranks: int) -> int:
        return 1 if self.slurm_mpi else ranks
