"""The public functions and their results. `import scancore` offers them all."""
