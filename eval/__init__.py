"""Simulated worlds, protocols, metrics, reports and benchmarks. `eval.harness.evaluate` runs a protocol."""
