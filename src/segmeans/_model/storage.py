"""How models are pickled. Released pickles name this module's `from_json`, so it can never move."""

import copyreg
from typing import Any

from .model import Model
from .schema import check_version, from_entries, to_entries


def to_json(model: Model) -> dict[str, Any]:
    """The model as JSON's own types."""
    return to_entries(model._classifier)


def from_json(stored: dict[str, Any]) -> Model:
    """Rebuild a model from what `to_json` gave, in this release or an earlier one."""
    check_version("the pickled model", stored)
    return Model(from_entries(stored))


copyreg.pickle(Model, lambda model: (from_json, (to_json(model),)))
