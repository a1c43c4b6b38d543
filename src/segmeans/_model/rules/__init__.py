"""The ways to decide a pixel's class. A new one is a named subclass of `Rule`, imported here."""

from .base import RULES, Rule
from .learned import Learned
from .nearest import NearestCenter, NearestFeature
from .nearest_level import NearestLevel
from .thresholds import GivenThresholds, Thresholds
