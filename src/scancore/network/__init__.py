"""Fat-tree topologies, all-to-all schedules and rank placement, without MPI."""
