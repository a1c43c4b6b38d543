"""The experiments of the EAM and Pillar papers. Run ``python -m benchmarks.papers DATA``."""
