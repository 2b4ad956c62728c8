"""Run records to tables, plots and the page. Only their names are here, for the Snakefile to import."""

PLOT_NAMES = (
    "overview",
    "variants",
    "size",
    "eps",
    "params",
    "phases",
    "rev_deg",
    "gpu_scaling",
    "cpu_scaling",
    "published",
)
PLOT_FORMATS = ("png", "pdf")
TABLE_NAMES = ("summary", "comparisons", "core_checking", "scaling", "params", "published", "datasets")
TABLE_FORMATS = ("md", "tex")
