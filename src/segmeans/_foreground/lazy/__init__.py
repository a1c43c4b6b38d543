"""`foreground` of a Dask array. Sums over blocks settle what holds everywhere, and halos give the rest."""

from .driver import lazy_foreground
