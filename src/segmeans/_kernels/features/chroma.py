"""The chroma space: colour without brightness."""

from ..runtime.compile import helper
from ..runtime.vector import Vector, maximum

# A colour fades to grey once its channels add up to less than this share of white. A strong red keeps its
# place down to a quarter of the light, and a camera's noise in the dark stays near grey.
_DARK = 0.25
_UNIT = 1 / (3 * 2**0.5)  # This puts pure red, green and blue a distance of 1 from each other.


@helper
def chroma_of(red: Vector, green: Vector, blue: Vector, white: float) -> tuple[Vector, Vector, Vector]:
    """Each channel's share of their sum, less a third, over √2. Values run from 0 to `white`.

    Grey is exactly 0. Scaling all four arguments by a power of two changes no bit.
    """
    light = red + green + blue
    weight = _UNIT / maximum(light, _DARK * white)
    return (red * 3.0 - light) * weight, (green * 3.0 - light) * weight, (blue * 3.0 - light) * weight
