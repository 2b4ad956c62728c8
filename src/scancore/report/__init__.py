"""Run records to tables, plots and the report page."""
