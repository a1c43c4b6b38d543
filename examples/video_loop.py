"""Segment a camera or a video file frame by frame, or follow the things of one colour through it.

pip install opencv-python
python examples/video_loop.py 0 --show      # the first camera, in a window; q quits
python examples/video_loop.py film.mp4 -k 8
python examples/video_loop.py bottle-detection.mp4 --find "#061478"     # the id and box of each blue cap
"""

import argparse
import contextlib
import functools
import time
from collections.abc import Callable, Iterator

import cv2
import numpy as np

import segmeans as sm


def frames(capture: cv2.VideoCapture) -> Iterator[np.ndarray]:
    while (read := capture.read())[0]:
        yield read[1]


def segmenter_for(args: argparse.Namespace) -> Callable[..., sm.Segmentation]:
    """What labels a frame. OpenCV's frames are BGR."""
    if args.find:
        model = sm.Model.from_centers([args.find], space=args.space, within=args.within)
        return functools.partial(model.segment, channels="bgr")
    return sm.Segmenter(args.k, channels="bgr")


def main() -> None:
    parser = argparse.ArgumentParser(description="Segment a camera or a video file frame by frame.")
    parser.add_argument("source", help="a camera's number, or a video file")
    parser.add_argument("-k", type=int, default=5, help="classes (default: 5)")
    parser.add_argument(
        "--show", action="store_true", help="show the classes, or the things found, in a window"
    )
    parser.add_argument("--find", metavar="#RRGGBB", help="print the id and box of each thing of this colour")
    parser.add_argument("--space", default="chroma", help="the default ignores shade; use native for greys")
    parser.add_argument("--within", type=float, default=0.1, help="how far from that colour (default: 0.1)")
    parser.add_argument("--min-area", type=int, default=100, help="their least size in pixels (default: 100)")
    args = parser.parse_args()
    try:
        segment = segmenter_for(args)
    except ValueError as error:
        parser.error(str(error))
    capture = cv2.VideoCapture(int(args.source) if args.source.isdecimal() else args.source)
    if not capture.isOpened():
        parser.error(f"cannot open {args.source}")

    print("Loading kernels; the very first run compiles them.", flush=True)
    rehearsal = segmenter_for(args)
    for frame in np.random.default_rng(0).integers(0, 256, (2, 256, 256, 3), np.uint8):
        result = rehearsal(frame)
        _ = sm.Tracker()(result.objects(0)) if args.find else result.render()

    tracker, labels, last_id = sm.Tracker(), None, 0
    count, busy = 0, 0.0
    began = shown_at = time.perf_counter()
    shown = 0
    with contextlib.suppress(KeyboardInterrupt):
        for frame in frames(capture):
            if labels is not None and labels.shape != frame.shape[:2]:
                labels = None
            start = time.perf_counter()
            result = segment(frame, out=labels)  # The labels' memory is reused.
            things = tracker(result.objects(0, min_area=args.min_area)) if args.find else None
            now = time.perf_counter()
            labels, count, busy = result.labels, count + 1, busy + now - start
            if things is not None:
                boxes = dict(zip(things.ids.tolist(), things.boxes.tolist(), strict=True))
                print(f"frame {count}: {boxes}")  # Top, left, bottom, right.
                last_id = max([last_id, *boxes])
            elif now - shown_at >= 0.5:
                shares = " ".join(f"{share:4.0%}" for share in result.fractions)
                print(
                    f"\r{(count - shown) / (now - shown_at):6.1f} fps   classes: {shares}", end="", flush=True
                )
                shown, shown_at = count, now
            if args.show:
                picture = things.overlay(frame)[..., ::-1] if things else result.render()
                cv2.imshow("segmeans", picture)
                if cv2.waitKey(1) == ord("q"):
                    break
    capture.release()
    if not count:
        parser.error(f"{args.source} gave no frames")
    rate = count / (time.perf_counter() - began)
    print(f"\n{count} frames at {rate:.1f} fps; segmenting took {1000 * busy / count:.2f} ms a frame")
    if args.find:
        print(f"{last_id} things came into view")


if __name__ == "__main__":
    main()
