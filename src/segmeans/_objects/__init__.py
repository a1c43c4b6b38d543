"""Objects of a mask: its runs, their connected pieces, filling and splitting those, and their measures."""

from .driver import objects
from .result import Objects
