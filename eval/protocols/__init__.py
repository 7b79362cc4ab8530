"""One module a protocol: `run(options, progress)` measures, and returns what its module in `eval.reports` shows."""
