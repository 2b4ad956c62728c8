"""The evaluation of the all-to-all schedules and of rank reordering, as tables and plots."""
