"""Trees of switches, all-to-all schedules, routes and rank placement: arithmetic only, no MPI."""
