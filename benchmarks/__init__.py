"""Measurements of segmeans: the side-by-side table, the asv suites and the papers' experiments."""
