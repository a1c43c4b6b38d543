"""Units of length and time, and the size of a pixel in them."""

from typing import NamedTuple

PIXEL = "pixel"  # The unit of an image that has no calibration, or one that we cannot be sure of.


class _Unit(NamedTuple):
    metres: float | None  # None for a unit of time.
    words: str = ""  # Other names for it. In ImageJ, a unit is whatever the user typed.


# The keys are the symbols of the OME schema, which allows no other spelling.
_UNITS = {
    "km": _Unit(1e3),
    "m": _Unit(1, "meter meters metre metres"),
    "dm": _Unit(1e-1),
    "cm": _Unit(1e-2, "centimeter centimeters centimetre centimetres"),
    "mm": _Unit(1e-3, "millimeter millimeters millimetre millimetres"),
    "µm": _Unit(1e-6, "um μm micron microns micrometer micrometers micrometre micrometres"),
    "nm": _Unit(1e-9, "nanometer nanometers nanometre nanometres"),
    "Å": _Unit(1e-10, "A angstrom angstroms"),
    "pm": _Unit(1e-12),
    "fm": _Unit(1e-15),
    "thou": _Unit(2.54e-5),
    "in": _Unit(0.0254, "inch inches"),
    "ft": _Unit(0.3048, "foot feet"),
    "yd": _Unit(0.9144),
    "mi": _Unit(1609.344),
    "d": _Unit(None, "day days"),
    "h": _Unit(None, "hr hrs hour hours"),
    "min": _Unit(None, "mins minute minutes"),
    "s": _Unit(None, "sec secs second seconds"),
    "ms": _Unit(None, "msec millisecond milliseconds"),
    "µs": _Unit(None, "us μs usec µsec microsecond microseconds"),
    "ns": _Unit(None, "nsec nanosecond nanoseconds"),
    "ps": _Unit(None, "psec picosecond picoseconds"),
}
_SYMBOLS = {word: symbol for symbol, unit in _UNITS.items() for word in (symbol, *unit.words.split())}


def length_symbol(word: str) -> str | None:
    """OME's symbol for a unit of length; None for any other word."""
    symbol = _SYMBOLS.get(word)
    return symbol if symbol and _UNITS[symbol].metres else None


def time_symbol(word: str) -> str | None:
    """OME's symbol for a unit of time; None for any other word."""
    return None if length_symbol(word) else _SYMBOLS.get(word)


class Step(NamedTuple):
    """The distance, or the time, from one pixel to the next along an axis."""

    size: float
    unit: str

    def in_unit(self, unit: str) -> "Step":
        """The same step in another unit, if both units are lengths. Otherwise it is unchanged."""
        old, new = (
            _UNITS[symbol].metres if (symbol := length_symbol(w)) else None for w in (self.unit, unit)
        )
        if not (old and new) or unit == self.unit:
            return self
        return Step(float(f"{self.size * old / new:.12g}"), unit)  # So 2000 nm is 2 µm exactly.


class Scale(NamedTuple):
    """The step along each axis, or None where the file gives none."""

    x: Step | None
    y: Step | None
    z: Step | None = None
    t: Step | None = None
    sheared: bool = False  # Whether a pixel is a parallelogram. Then `x` is its base, and `y` its height.
    given: bool = False  # Whether the user gave the steps, which then hold whatever their unit.

    def spacing(self, axes: int) -> tuple[list[float] | None, str]:
        """The `spacing` with which to measure an image or a volume, and the unit of the measures.

        An image is measured in pixels if a step is unknown, or if its axes differ in kind, as in a kymograph.
        """
        wanted = (self.z, self.y, self.x)[-axes:]
        steps = [step for step in wanted if step]
        units = {step.unit for step in steps}
        if len(steps) < axes or len(units) > 1:
            return None, PIXEL
        sizes, unit = [step.size for step in steps], units.pop()
        if unit == PIXEL and sizes[-2:] != [1, 1] and not self.given:  # Such as a file's dots per inch.
            return None, PIXEL
        return sizes, unit
