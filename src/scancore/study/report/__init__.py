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
# Each part's writer, which is imported only when it is needed, and its place in the report's folder.
PARTS = {
    "csv": ("timings:write_csvs", "."),
    "tables": ("tables:write_tables", "tables"),
    "plots": ("plots:write_plots", "plots"),
    "page": ("page:write_page", "report.html"),
}
