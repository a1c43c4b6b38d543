"""What makes a result right, checked through the public interface alone."""

import numpy as np

import segmeans as sm

GREY_METHODS = ("optimal", "eam", "eam-med")
METHODS = (*GREY_METHODS, "kmeans", "pillar")
DTYPES = ("?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "g")


def method_for(name, image):
    """The method, told what white is where the dtype's default would not suit `image`."""
    if name != "pillar":
        return name
    values = np.asarray(image, np.float64)
    return sm.methods.Pillar(max_value=float(values[np.isfinite(values)].max(initial=1)))


def luma(colours):
    """Rec. 601 luma of RGB, rounded for integers."""
    if colours.dtype.kind == "f":
        return colours.astype(np.float64) @ [0.299, 0.587, 0.114]
    return (colours.astype(np.int64) @ [299, 587, 114] + 500) // 1000


def squared_error(values, labels):
    """The sum of squares about the class means."""
    rows, labels = np.asarray(values, np.float64).reshape(labels.size, -1), labels.ravel()
    sizes, error = np.maximum(np.bincount(labels), 1), 0.0
    for column in rows.T:
        error += ((column - (np.bincount(labels, column) / sizes)[labels]) ** 2).sum()
    return error


def error_about_centers(values, result):
    """The sum of squares about the centres that the result reports."""
    return ((np.asarray(values, np.float64) - result.centers[result.labels]) ** 2).sum()


def assert_same(a, b):
    """Two results agree to the bit."""
    np.testing.assert_array_equal(a.labels, b.labels, strict=True)
    np.testing.assert_array_equal(a.centers, b.centers, strict=True)
    np.testing.assert_array_equal(a.counts, b.counts, strict=True)
    np.testing.assert_array_equal(a.thresholds, b.thresholds)


def assert_sound(result, values, keep, k, method):
    """Ordered, consistent and complete. `values` were clustered: the labels' shape, plus any channels."""
    assert result.labels.shape == keep.shape
    assert result.labels.dtype == (np.uint8 if k <= 255 else np.uint16)
    assert result.ignored == np.iinfo(result.labels.dtype).max
    np.testing.assert_array_equal(result.labels != result.ignored, keep)
    assert result.centers.dtype == np.float64
    assert result.centers.shape == (result.k, *values.shape[keep.ndim :])

    depth = values.shape[-1] if values.ndim > keep.ndim else 1
    rows, labels = values[keep].astype(np.float64).reshape(-1, depth), result.labels[keep]
    np.testing.assert_array_equal(result.counts, np.bincount(labels, minlength=result.k), strict=True)
    np.testing.assert_allclose(result.fractions * len(rows), result.counts)
    distinct = _count_distinct(rows, k)
    # Among a handful of pixels, Pillar's filter can make different ones equal.
    assert result.k == distinct or (method == "pillar" and len(rows) < 4 * k and 0 < result.k < distinct)
    assert method.startswith("eam") or result.counts.all()
    if not result.k:
        return

    centers, size = result.centers.reshape(-1, depth), np.abs(rows).max()
    assert (np.diff(centers.mean(axis=1)) >= -1e-12 * size).all()
    if method != "pillar":
        _assert_nearest(rows, labels, centers)
    if method in GREY_METHODS or result.thresholds is not None:
        assert result.thresholds.shape == (result.k - 1,)
        np.testing.assert_array_equal(labels, np.digitize(rows[:, 0], result.thresholds, right=True))
    if not method.startswith("eam"):
        _assert_means(rows, labels, centers, size)


def _count_distinct(rows, most):
    """How many distinct rows there are, up to `most`."""
    for some in (rows[:: len(rows) // (8 * most) + 1], rows):
        count = len(set(map(tuple, some.tolist())))
        if count >= most:
            break
    return min(count, most)


def _assert_nearest(rows, labels, centers):
    own = ((rows - centers[labels]) ** 2).sum(axis=1)
    for center in centers:
        assert (own <= ((rows - center) ** 2).sum(axis=1) * (1 + 1e-5)).all()


def _assert_means(rows, labels, centers, size):
    classes = [rows[labels == label] for label in range(len(centers))]
    means = np.array([members.mean(axis=0) for members in classes])
    if all((members == members[0]).all() for members in classes):
        np.testing.assert_array_equal(centers, [members[0] for members in classes])
    elif len(centers) == 1:
        np.testing.assert_allclose(centers, means, rtol=0, atol=1e-11 * size)
    else:  # Moving the centres to the means would gain little.
        gain = ((centers - means)[labels] ** 2).sum()
        assert gain <= 0.03 * squared_error(rows, labels) + len(rows) * (1e-12 * size) ** 2
