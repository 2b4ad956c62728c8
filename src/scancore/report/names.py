"""The files that the report writes, whatever the datasets. The Snakefile imports this."""

PLOT_NAMES = ("overview", "variants", "phases", "rev_deg", "gpu_scaling", "cpu_scaling", "published")
PLOT_FORMATS = ("png", "pdf")
TABLE_NAMES = ("core_checking", "scaling", "published")
TABLE_FORMATS = ("md", "tex")
