"""Generates docs/performance.md, its charts, and the README's headline figures."""
