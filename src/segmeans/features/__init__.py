"""Wiener filter, colour spaces and normalisation."""
