"""The names of the report's plots and tables. The Snakefile imports this."""

PLOT_NAMES = (
    "overview",
    "variants",
    "size",
    "eps",
    "phases",
    "rev_deg",
    "gpu_scaling",
    "cpu_scaling",
    "published",
)
PLOT_FORMATS = ("png", "pdf")
TABLE_NAMES = ("summary", "comparisons", "core_checking", "scaling", "published")
TABLE_FORMATS = ("md", "tex")
