"""A blank first image compiles all that `objects` and `regions` need for later ones."""

from pathlib import Path


def test_no_later_image_waits_for_the_compiler(python):
    python(f"""
        import sys
        sys.path.append({str(Path(__file__).parent)!r})
        import segmeans as sm
        from stalls import awkward_frames, no_stall

        def find(frame):
            found = sm.objects(frame[..., 0] // 100, frame, fill_holes=True, split=True, min_area=2)
            grown = sm.objects(frame[..., 0] // 100, opening=1, closing=1).grow(2).measure(frame, median=True)
            grown.select(grown.parents(found) > 0).outlines(), grown.rotated_boxes
            return found.labels, found.table(), sm.regions(frame, 3)

        blank, *frames = awkward_frames("u1", 3, large=False)
        find(blank)
        with no_stall("a later image"):
            for frame in frames:
                find(frame)
    """)
