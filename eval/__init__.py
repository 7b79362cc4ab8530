"""Simulated worlds, protocols, metrics, reports and benchmarks."""
