"""Segment a camera or a video file frame by frame, with a frame-rate readout.

pip install opencv-python
python examples/video_loop.py 0 --show      # the first camera, in a window; q quits
python examples/video_loop.py film.mp4 -k 8
"""

import argparse
import contextlib
import time
from collections.abc import Iterator

import cv2
import numpy as np

import segmeans as sm


def frames(capture: cv2.VideoCapture) -> Iterator[np.ndarray]:
    while (read := capture.read())[0]:
        yield read[1]


def main() -> None:
    parser = argparse.ArgumentParser(description="Segment a camera or a video file frame by frame.")
    parser.add_argument("source", help="a camera's number, or a video file")
    parser.add_argument("-k", type=int, default=5, help="classes (default: 5)")
    parser.add_argument("--show", action="store_true", help="show the classes in a window")
    args = parser.parse_args()
    try:
        segmenter = sm.Segmenter(args.k, channels="bgr")  # OpenCV's order.
    except ValueError as error:
        parser.error(str(error))
    capture = cv2.VideoCapture(int(args.source) if args.source.isdecimal() else args.source)
    if not capture.isOpened():
        parser.error(f"cannot open {args.source}")

    print("Loading kernels; the very first run compiles them.", flush=True)
    for frame in np.random.default_rng(0).integers(0, 256, (2, 256, 256, 3), np.uint8):
        segmenter(frame).render()
    segmenter.reset()

    labels = None
    count, busy = 0, 0.0
    began = shown_at = time.perf_counter()
    shown = 0
    with contextlib.suppress(KeyboardInterrupt):
        for frame in frames(capture):
            if labels is not None and labels.shape != frame.shape[:2]:
                labels = None
            start = time.perf_counter()
            result = segmenter(frame, out=labels)  # Reusing the labels allocates nothing of a frame's size.
            now = time.perf_counter()
            labels, count, busy = result.labels, count + 1, busy + now - start
            if now - shown_at >= 0.5:
                shares = " ".join(f"{share:4.0%}" for share in result.fractions)
                print(
                    f"\r{(count - shown) / (now - shown_at):6.1f} fps   classes: {shares}", end="", flush=True
                )
                shown, shown_at = count, now
            if args.show:
                cv2.imshow("segmeans", result.render())
                if cv2.waitKey(1) == ord("q"):
                    break
    capture.release()
    if not count:
        parser.error(f"{args.source} gave no frames")
    rate = count / (time.perf_counter() - began)
    print(f"\n{count} frames at {rate:.1f} fps; segmenting took {1000 * busy / count:.2f} ms a frame")


if __name__ == "__main__":
    main()
