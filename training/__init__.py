"""The scenes that the network of `foreground` learns from, and its trainer. `make train` runs it."""
