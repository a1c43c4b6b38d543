"""`objects` of a Dask array. Each block measures what lies within it, and the client joins the rest."""

from .driver import lazy_objects
