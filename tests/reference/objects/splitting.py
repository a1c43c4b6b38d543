"""Plain twins of the steps of a split, for one object in a volume. Cells are (z, y, x)."""

import numpy as np
from scipy import ndimage, spatial


def lay_out(runs, frames):
    """`runs` are (z, y, start, stop, name)."""
    spans = []
    for run, (z, y, start, stop, name) in sorted(enumerate(runs), key=lambda each: each[1][-1]):
        origin, plane, row = frames[name]
        spans.append([origin + z * plane + y * row + start, stop - start, z, y, start, plane, row, run])
    return spans


def distances(inside, steps, far):
    if inside.all():
        return np.full(inside.shape, far)
    return ndimage.distance_transform_edt(inside, steps)


def blur(values, shares):
    for axis, share in enumerate(shares):
        values = ndimage.correlate1d(values, [share, 1 - 2 * share, share], axis, mode="constant")
    return values


def climb(heights, moves, nearness):
    """The cell that each cell of a dict of heights links to."""
    links = {}
    for cell, own in heights.items():
        near = [tuple(np.add(cell, move).tolist()) for move in moves]
        slopes = [
            ((heights.get(other, 0) - own) * weight, other)
            for other, weight in zip(near, nearness, strict=True)
        ]
        uphill = [(slope, other) for slope, other in slopes if slope > 0 or (slope == 0 and other < cell)]
        links[cell] = max(uphill, key=lambda each: each[0], default=(0, cell))[1]
    return links


def peak(links, cell):
    return cell if links[cell] == cell else peak(links, links[cell])


def saddles(heights, peaks, moves):
    """The highest pass between each pair of peaks."""
    found = {}
    for cell in heights:
        for other in (tuple(np.add(cell, move).tolist()) for move in moves):
            if other in heights and peaks[cell] < peaks[other]:
                pair = peaks[cell], peaks[other]
                found[pair] = max(found.get(pair, 0), min(heights[cell], heights[other]))
    return found


def group(heights, peaks, passes, depth, rods):
    """The peak that each cell is joined to. `passes` is (peak, peak, height), from the highest."""
    share, margin = depth
    for a, b, height in passes:
        lower, higher = sorted([peaks[b], peaks[a]], key=heights.get)
        in_rod = any(lower in rod and higher in rod for rod in rods)
        if in_rod or heights[lower] - height < share * heights[lower] + margin:
            peaks = {cell: higher if own == lower else own for cell, own in peaks.items()}
    return peaks


def merge(heights, peaks, passes, steps, rule):
    """Each cell's peak in the end."""
    neck, ripple, rod_length = rule
    ridges, rods = group(heights, peaks, passes, ripple, []), []
    for top in set(ridges.values()):
        ridge = [cell for cell in set(peaks.values()) if ridges[cell] == top]
        if np.linalg.norm(np.ptp(ridge, axis=0) * steps) > rod_length * heights[top]:
            rods.append(ridge)
    return group(heights, peaks, passes, neck, rods)


def is_convex(inside):
    """Whether a connected object lies in one plane, and its convex hull holds no other pixel's centre."""
    planes = np.flatnonzero(inside.any(axis=(1, 2)))
    own, others = np.argwhere(inside[planes[0]]), np.argwhere(~inside[planes[0]])
    # Each point as a tiny triangle, so that a line of them has a hull too.
    hull = spatial.ConvexHull(np.concatenate([own + step for step in [(1e-4, 0), (-1e-4, 1e-4), (0, -1e-4)]]))
    beyond = others @ hull.equations[:, :2].T + hull.equations[:, 2]
    return planes.size == 1 and (beyond > 0).any(axis=1).all()


def cut_runs(runs, cuts, peaks):
    """`runs` are (start, stop, name). Returns each run's stretches as (start, stop, peak)."""
    found = []
    for run, (start, stop, name) in enumerate(runs):
        own = sorted((cut[2], peak) for cut, peak in zip(cuts, peaks, strict=True) if cut[0] == run)
        own = own or [(start, -1 - name)]
        stops = [start for start, _ in own[1:]] + [stop]
        found.append([(start, stop, peak) for (start, peak), stop in zip(own, stops, strict=True)])
    return found
