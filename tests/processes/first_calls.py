"""Ordinary calls on uint8 and uint16. None may compile after `warm_up`, or in an install of `make wheel`.

Run as a script, it fails if any does. It needs only the package's own dependencies, and uses Dask and
scikit-learn too where they are installed.
"""

import sys
from importlib.util import find_spec

import numpy as np
from numba.core import event
from scipy import ndimage

import segmeans as sm
from segmeans.compat import cv2, skimage
from segmeans.methods import KMeans, Pillar


def photograph(dtype):
    """Smooth patches of colour, with grain."""
    rng = np.random.default_rng(3)
    patches = ndimage.zoom(rng.random((8, 10, 3)), (30, 30, 1), order=1)
    return ((0.95 * patches + 0.05 * rng.random(patches.shape)) * np.iinfo(dtype).max).astype(dtype)


def classes(colour, grey, mask):
    opaque = np.full_like(grey, np.iinfo(grey.dtype).max)
    images = [(grey, {}), (colour, {}), (colour[..., ::-1], {"channels": "bgr"}), (colour[::2, ::2], {})]
    images += [(np.dstack([colour, opaque * mask]), {"channels": "rgba"}), (colour, {"nodata": 0})]
    images += [(np.dstack([colour, colour[..., :2]]), {"channel_axis": -1}), (grey, {"mask": mask})]
    images += [(np.stack([grey, grey]), {"channel_axis": None})]
    for image, options in images:
        for method in "auto", "optimal", "eam", "eam-med", "pillar":
            for k in 1, 2, 20:
                result = sm.segment(image, k, method=method, **options)
                result.render(), result.smooth(), result.explained, result.model.segment(image, **options)
            sm.fit([image, image], 12, method=method, **options)
        sm.histogram(image, **options)
        sm.Model.from_thresholds([50, 150]).segment(image, **options).render()
    for method in "optimal", "kmeans", "pillar", KMeans("lab"), KMeans(normalize="zscore"), Pillar("hsv"):
        result = sm.segment(colour[:40], 300, method=method)
        result.render(), result.smooth(), result.objects(1, colour[:40]).table()
        segmenter = sm.Segmenter(5, method=method)
        for frame in colour, colour // 2, colour * 0:
            result = segmenter(frame)
        result.overlay(colour), result.isolate(colour, 0)
    sm.segment(grey, 3, method=Pillar(denoise=False))
    sm.Model.from_centers(grey[0, :3], within=9).segment(grey)
    for space in "native", "lab", "chroma":
        sm.Model.from_centers(colour[0, :3], space=space, within=9).segment(colour).render()


def things(colour, grey, mask):
    for image in grey, colour:
        sm.foreground(image), sm.foreground(image, mask=mask)
        sm.foreground(image, size=200, min_contrast=3)
        sm.learn(image, mask).segment(image, mask=mask).render()
        regions = sm.regions(image)
        regions.render(), regions.overlay(image), sm.regions(image, mask=mask)
        for labels in mask, sm.segment(image, 3).labels, ndimage.label(mask)[0]:
            found = sm.objects(labels, image, fill_holes=True, split=True, min_area=5)
            found.labels, found.table(), found.overlay(image)
            grown = sm.Objects.from_labels(labels).grow(3, mask).measure(image, median=True)
            grown.labels, grown.outlines(), grown.rotated_boxes, grown.parents(found)
            sm.Tracker()(sm.objects(labels, opening=2, closing=2))
    sm.regions(sm.segment(colour, 4).render(), 3)
    sm.objects(np.stack([mask] * 5), np.stack([grey] * 5), split=True).grow(2).table()


def steps(colour, grey, mask):
    points = colour.reshape(-1, 3)
    sm.features.wiener(colour), sm.features.convert(colour, "hybrid")
    sm.pillar(points, 4), sm.kmeans(points, 4), sm.kmeans(points, 4, weights=mask.ravel())


def drop_ins(colour, grey, mask):
    cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)
    for method in cv2.ADAPTIVE_THRESH_MEAN_C, cv2.ADAPTIVE_THRESH_GAUSSIAN_C:
        cv2.adaptiveThreshold(grey.astype(np.uint8), 255, method, cv2.THRESH_BINARY, 11, 2)
    for points in colour.reshape(-1, 3), grey.reshape(-1, 1), colour[0]:
        for k in 4, 20:
            cv2.kmeans(points.astype(np.float32), k, None, (3, 10, 1.0), 3, cv2.KMEANS_PP_CENTERS)
    cv2.connectedComponentsWithStats(mask.view(np.uint8))
    (
        skimage.label(mask),
        skimage.label(grey),
        skimage.threshold_sauvola(grey),
        skimage.threshold_multiotsu(grey),
    )
    skimage.regionprops_table(skimage.label(mask), colour, ["solidity", "intensity_std"])
    for threshold in skimage.threshold_otsu, skimage.threshold_li, skimage.threshold_yen:
        threshold(grey)


def optional(colour, grey, mask):
    if find_spec("sklearn"):
        from segmeans.compat.sklearn import PillarKMeans

        PillarKMeans(5).fit(colour.reshape(-1, 3)).predict(colour[0])
    if find_spec("dask"):
        import dask.array as da

        for image in grey, colour:
            for method in "auto", "pillar":
                result = sm.segment(da.from_array(image, 128), 3, method=method)
                da.compute(result.counts, result.render())
            lazy = da.from_array(image, 128)
            for options in {}, {"fill_holes": True, "split": True}:
                sm.objects(sm.foreground(lazy), lazy, **options).labels.compute()


def make_calls(dtype, groups=(classes, things, steps, drop_ins)):
    colour = photograph(dtype)
    grey = colour[..., 0].copy()
    for group in groups:
        group(colour, grey, grey > grey.mean())


if __name__ == "__main__":
    with event.install_recorder("numba:compile") as recorder:
        for dtype in np.uint8, np.uint16:
            make_calls(dtype, (classes, things, steps, drop_ins, optional))
    compiled = {f"{each.data['dispatcher'].__name__}{each.data['args']}" for _, each in recorder.buffer}
    sys.exit("These were compiled:\n" + "\n".join(sorted(compiled)) if compiled else 0)
