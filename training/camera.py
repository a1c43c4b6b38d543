"""From a scene to a picture: uneven light, surrounds, captions, noise, rounding and compression."""

from typing import NamedTuple

import av
import cv2
import numpy as np

from . import looks
from .chance import SIDE, Chance, X, Y, blur
from .scenes.scene import BACKGROUND, EITHER, GAP, LEFT_OUT, THING, Scene

# Two directions of red, green and blue that do not change the brightness.
_HUES = np.array([[1, -1, 0], [1, 1, -2]], np.float32) * np.sqrt([[1.5], [0.5]], dtype=np.float32)
_CAPTIONS = "50 um", "200 nm", "1 um", "(a)", "(f)", "B", "d", "15.0kV x2,000 WD 8.1mm SE"


class Picture(NamedTuple):
    """What the network is shown, and what it should answer."""

    pixels: np.ndarray  # (planes, SIDE, SIDE, 1 or 3).
    truth: np.ndarray
    size: float | None
    either_way: bool


class _Exposure:
    """A picture being taken. Black is 0. Dark things are shown inverted, so their light is negative."""

    def __init__(self, chance: Chance, scene: Scene) -> None:
        self.chance, self.truth = chance, scene.truth.astype(np.uint8)
        self.has_things = bool((scene.truth == THING).any())
        light = scene.light.reshape(-1, SIDE, SIDE, 1).astype(np.float32)
        if chance.of(0.5):
            self.ground = chance.scale(0.05, 4) - min(float(light.min()), 0)
        else:
            self.ground = -chance.scale(0.05, 4) - float(np.quantile(light[:, ::4, ::4], 0.995))
        self.light = light + self.ground
        if scene.hue is not None:
            cast = chance.direction() * chance.scale(0.01, 0.3) @ _HUES
            self.light = self.light * (1 + cast.astype(np.float32)) + cv2.transform(scene.hue, _HUES.T)

    def _scale(self, gain: np.ndarray) -> None:
        self.light *= gain[..., None]

    def _cover(self, share: np.ndarray, light: float | np.ndarray) -> None:
        """Lay something in front of the scene."""
        self.light += share[..., None] * (np.atleast_3d(light) - self.light)
        self.truth[(share > 0.1) & (self.truth == THING)] = EITHER
        self.truth[share > 0.9] = BACKGROUND

    def _extreme(self) -> float:
        """Black, white, or a level far from the scene's."""
        far = self.ground + self.chance.sign() * self.chance.scale(0.5, 12)
        return 0.0 if self.chance.of(0.5) else far

    def glare(self) -> None:
        self.light += (self.chance.scale(0.03, 1.5) * self.chance.field(self.chance.scale(130, 400)))[
            ..., None
        ]

    def uneven_light(self) -> None:
        chance = self.chance
        if chance.of(0.5):
            self._scale(np.exp(chance.scale(0.03, 0.4) * chance.field(chance.scale(110, 400))))
        elif chance.of(0.5):
            self._scale(1 + chance.between(0.2, 0.9) * chance.across() / 230)
        else:
            y, x = chance.rng.normal(SIDE / 2, 30, 2).tolist()
            self._scale(np.exp(((Y - y) ** 2 + (X - x) ** 2) * (-1 / chance.scale(150, 500) ** 2)))

    def shadow(self) -> None:
        chance = self.chance
        shade = chance.field(250) > 0.3 if chance.of(0.5) else chance.across() > chance.between(-80, 80)
        self._scale(1 - chance.between(0.2, 0.75) * blur(shade, chance.scale(3, 25)))

    def _outside(self) -> np.ndarray:
        """How far each pixel lies beyond the edge of a dish, a well or a sheet."""
        chance = self.chance
        if not self.has_things or chance.of(
            0.45
        ):  # An empty sheet with its whole edge in view would be a thing.
            bend = chance.pick([0, 1, 1]) * chance.between(0, 0.003)
            across = chance.across()
            return across + bend * np.rot90(across) ** 2 - chance.between(30, 155)
        turn = chance.pick([0, 1, 1]) * chance.between(-0.12, 0.12)
        y, x = Y - SIDE / 2, X - SIDE / 2
        y, x = np.abs(y + turn * x), np.abs(x - turn * y)
        half = chance.pick([chance.between(95, 160), chance.between(152, 160)])
        if chance.of(0.35):
            return np.hypot(y, x) - chance.between(110, 170)
        corner = chance.pick([0, 0, chance.between(10, 70)])
        y, x = y - half + corner, x - min(half * chance.scale(0.85, 1.2), 159) + corner
        return np.hypot(np.maximum(y, 0), np.maximum(x, 0)) + np.minimum(np.maximum(y, x), 0) - corner

    def surround(self) -> None:
        """A table, a scanner's lid or the wall of a well, perhaps with a rim."""
        chance, outside = self.chance, self._outside()
        softness = chance.scale(0.1, chance.pick([1, 14, 14]))
        level = 0.05 * self.ground if chance.of(0.4) else self._extreme()
        cover = level + chance.scale(0.003, 0.1) * looks.ground(chance)
        self._cover((1 + np.tanh(outside / softness)) / 2, cover)
        if chance.of(0.5):
            rim = blur(np.abs(outside) < chance.scale(1, 9), chance.scale(0.3, 2))
            self._cover(rim, self.ground + chance.sign() * chance.scale(0.5, 3))

    def padding(self) -> None:
        """What a program adds when it rotates, pads or stitches."""
        chance = self.chance
        added = self._outside() > 0
        if chance.of(0.2):
            pitch, width = chance.between(90, 280), chance.scale(1, 10)
            added = ((Y + pitch / 3) % pitch < width) | ((X + pitch / 2) % pitch < width)
        self._cover(added.astype(np.float32), self.ground if chance.of(0.12) else self._extreme())

    def caption(self) -> None:
        """A scale bar or a label, perhaps on a strip or a box of its own. It may be taken for a thing."""
        chance, marks = self.chance, np.zeros((SIDE, SIDE), np.uint8)
        size = chance.scale(0.4, 2.6 if self.has_things else 1.1)
        text, font = chance.pick(_CAPTIONS), chance.pick([0, 2, 4])
        stroke = max(round(size * chance.between(1.5, 4)), 1)
        (width, height), _ = cv2.getTextSize(text, font, size, stroke)
        # The words stand on (x, y), near a corner, and the bar lies under them.
        x, y = chance.count(2, 60), height + chance.count(3, 30)
        x = x if chance.of(0.5) else max(SIDE - width - x, 0)
        y = y if chance.of(0.35) else SIDE - chance.count(10, 70)
        side = chance.sign()
        if self.has_things and chance.of(0.35):
            box = (y - height - 8 < Y) & ((y + 24 > Y) | (y > SIDE / 2))
            box &= (np.abs(X - x - width / 2) < width / 2 + 10) | chance.of(0.5)
            level = self._extreme()
            self._cover(box.astype(np.float32), level)
            side = -1 if level > self.ground else 1
        if chance.of(0.7):
            marks[y + 6 : y + 6 + chance.count(2, int(12 * size + 4)), x : x + chance.count(25, 160)] = 255
        if chance.of(0.85):
            cv2.putText(marks, text, (x, y), font, size, 255, stroke)
        contrast = chance.scale(1, chance.pick([4, 20]))
        self._cover(blur(marks / np.float32(255), chance.pick([0, 0.8])), self.ground + side * contrast)
        self.truth[cv2.dilate(marks, np.ones((5, 5), np.uint8)) > 0] = EITHER
        if chance.of(0.3):
            self.caption()

    def add_noise(self, most: float) -> None:
        chance, shape = self.chance, self.light.shape
        noise = chance.rng.standard_normal(shape if chance.of(0.5) else (*shape[:-1], 1), np.float32)
        if chance.of(0.25):  # As after demosaicing or resizing.
            sigma = chance.between(0.5, 1.3)
            noise = np.stack([blur(plane, sigma) for plane in noise]).reshape(noise.shape) * (2.5 * sigma)
        if chance.of(0.4):  # Shot noise grows with the light.
            noise = noise * np.sqrt(np.clip(np.abs(self.light) / (abs(self.ground) + 0.3), 0.05, 9))
        self.light += most * chance.scale(0.02, 1) * noise

    def bad_pixels(self) -> None:
        chance = self.chance
        bad = chance.rng.integers(0, SIDE, (2, chance.count(1, 300)))
        self.light[:, *bad] = self.ground + chance.sign() * chance.scale(2, 60)
        self.truth[*bad] = np.where(self.truth[*bad] == THING, EITHER, self.truth[*bad])

    def leave_out(self) -> None:
        chance = self.chance
        if chance.of(0.04):  # As from a line camera.
            gone = chance.pick([0, 0, 1, 3, 9]) < Y
        elif chance.of(0.7):  # As in a smaller image.
            gone = (chance.scale(50, 400) < Y) | (chance.scale(70, 400) < X)
        elif chance.of(0.5):
            gone = self._outside() > 0
        else:
            gone = chance.field(chance.pick([1, 1, 20])) > chance.between(0.3, 2.5)
        self.truth[gone] = LEFT_OUT

    def film(self) -> np.ndarray:
        """One frame of H.264, in colour or as grey."""
        chance, light = self.chance, self.light[0]
        light = (light - light.mean(axis=(0, 1))) * chance.scale(40, 150) + chance.rng.normal(128, 20, 3)
        codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt, codec.thread_count = SIDE, SIDE, "yuv420p", 1
        codec.options = {"qp": str(chance.count(20, 36)), "preset": "veryfast"}
        frame = av.VideoFrame.from_ndarray(np.rint(light).clip(0, 255).astype(np.uint8), "rgb24")
        packets, decoder = [*codec.encode(frame), *codec.encode()], av.CodecContext.create("h264", "r")
        (frame,) = [each for packet in [*packets, None] for each in decoder.decode(packet)]
        return np.atleast_3d(frame.to_ndarray(format=chance.pick(["rgb24", "rgb24", "gray"])))[None].copy()

    def develop(self, mishaps: float) -> np.ndarray:
        """Round to whole numbers, perhaps with the darkest or brightest clipped, and perhaps compress."""
        chance, some = self.chance, self.light[:, ::3, ::3]
        low, high = float(self.light.min()), float(self.light.max())
        if chance.of(0.15 * mishaps):
            high = min(high, self.ground + chance.between(0.8, 2))
        if chance.of(0.1 * mishaps):
            low = max(low, min(float(np.quantile(some, chance.between(0.05, 0.5))), self.ground + 0.05))
        span = max(high - low, 1e-6)
        levels = (
            min(span * chance.scale(15, 250), 255)
            if self.has_things
            else chance.scale(2, chance.pick([20, 150]))
        )
        if chance.of(0.3) or (self.has_things and levels < 8 * span):
            levels = chance.scale(1000, 65535)
        pixels = np.rint((np.clip(self.light, low, max(high, low)) - low) * (levels / span))
        if levels > 255:
            return pixels.astype(np.uint16)
        pixels = pixels.astype(np.uint8)
        if not self.has_things and len(pixels) == 1 and chance.of(0.3 * mishaps):
            return _in_blocks(chance, pixels[0])[None]
        if len(pixels) == 1 and chance.of((0.25 if self.has_things else 0.5) * mishaps):
            _, encoded = cv2.imencode(
                ".jpg", pixels[0], [cv2.IMWRITE_JPEG_QUALITY, int(chance.between(30, 95))]
            )
            pixels = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED).reshape(pixels.shape)
        return pixels


def _in_blocks(chance: Chance, pixels: np.ndarray) -> np.ndarray:
    """As a video codec leaves a smooth surface: blocks of several shapes, each a level or two off."""
    colour = chance.of(0.6)
    out = np.broadcast_to(pixels, (SIDE, SIDE, 3 if colour else pixels.shape[2])).astype(np.float32)
    source, error = out.copy(), chance.scale(0.1, 1.2)
    for share in 1, 0.4, 0.3, 0.15:
        across, down = (SIDE // chance.pick([2, 4, 8, 8, 16, 16, 32]) for _ in range(2))
        blocks = np.atleast_3d(cv2.resize(source, (across, down), interpolation=cv2.INTER_AREA))
        blocks += error * chance.rng.standard_normal(blocks.shape, np.float32)
        blocks[chance.rng.random((down, across)) > share] = np.nan
        blocks = blocks.repeat(SIDE // down, 0).repeat(SIDE // across, 1)
        np.copyto(out, blocks, where=blocks == blocks)
    return np.atleast_3d(np.rint(blur(out, chance.between(0, 1)) + 4).clip(0, 255).astype(np.uint8))


def photograph(chance: Chance, scene: Scene) -> Picture:
    """A picture in which the things can still be seen."""
    while True:
        exposure = _expose(chance, scene)
        if np.count_nonzero(exposure.truth == THING) < 0.3 * np.count_nonzero(scene.truth == THING):
            continue
        if chance.of(0.22):
            exposure.leave_out()
        seen = exposure.truth[exposure.truth != LEFT_OUT]
        if seen.size and (
            not exposure.has_things or 0 < np.mean(seen == THING) < 0.97 or seen.size == SIDE**2
        ):
            pixels = exposure.film() if scene.filmed else exposure.develop(scene.mishaps)
            return Picture(pixels, exposure.truth, scene.size, scene.either_way)


def reframed(chance: Chance, picture: Picture) -> Picture:
    """Perhaps the picture as `foreground` shrinks one of wide things, or cropped and in a plain frame."""
    pixels, truth, things = picture.pixels.copy(), picture.truth.copy(), picture.truth == THING
    if picture.size is None and chance.of(0.3 if width_of(things) > 40 else 0.08 * (not things.any())):
        step = chance.pick([2, 4, 4])
        side = SIDE // step
        small = pixels.reshape(len(pixels), side, step, side, step, -1).mean(axis=(2, 4))
        pixels = np.zeros(pixels.shape, np.float32)
        pixels[:, :side, :side] = small
        left_out = truth[step // 2 :: step, step // 2 :: step] > GAP
        shares = things.reshape(side, step, side, step).mean(axis=(1, 3))
        small_truth = np.where(left_out, truth[step // 2 :: step, step // 2 :: step], shares > 0.5)
        truth[...] = LEFT_OUT
        truth[:side, :side] = small_truth
    elif things.any() and chance.of(0.13):
        height, width = chance.rng.integers(230, SIDE + 1, 2)
        frame, thickness = np.ones((SIDE, SIDE), bool), chance.count(1, chance.pick([4, 45]))
        frame[thickness : height - thickness, thickness : width - thickness] = False
        # Black or white would lie this far from the values, on one side or the other.
        pixels = pixels.astype(np.float32)
        pixels[:, frame] = np.median(pixels[:, ::8, ::8]) + chance.sign() * chance.scale(0.7, 6) * np.ptp(
            pixels
        )
        truth[frame] = BACKGROUND
        truth[height:] = truth[:, width:] = LEFT_OUT
    return picture if (truth == LEFT_OUT).all() else picture._replace(pixels=pixels, truth=truth)


def width_of(things: np.ndarray) -> float:
    """Four times the area over the outline: the diameter of discs, and twice the thickness of strokes."""
    crossings = np.count_nonzero(things[1:] != things[:-1]) + np.count_nonzero(
        things[:, 1:] != things[:, :-1]
    )
    return max(16 / np.pi * np.count_nonzero(things) / max(crossings, 1), 1)


def _expose(chance: Chance, scene: Scene) -> _Exposure:
    exposure = _Exposure(chance, scene)

    def perhaps(flaws: dict) -> None:
        for flaw, probability in flaws.items():
            if chance.of(probability * scene.mishaps):
                flaw()

    perhaps({exposure.glare: 0.35, exposure.uneven_light: 0.5, exposure.shadow: 0.12, exposure.surround: 0.2})
    if scene.noise and chance.of(0.88):
        exposure.add_noise(scene.noise)
    perhaps({exposure.padding: 0.18, exposure.caption: scene.captions})
    perhaps({exposure.bad_pixels: 0.09 * exposure.has_things})
    return exposure
