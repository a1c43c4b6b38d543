"""Ids that last from frame to frame: `Tracker`, and the matching of tracks to objects."""

from .tracker import Tracker
