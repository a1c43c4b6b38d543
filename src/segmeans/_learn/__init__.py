"""Learning classes from marked pixels. The rule that labels with the result is in `_model`."""

from .driver import learn
