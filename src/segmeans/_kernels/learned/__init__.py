"""Kernels of the models that `learn` makes."""
