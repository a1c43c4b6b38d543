"""Nearest centres, cells, Lloyd's iterations and the swap search, on (points, dimensions) arrays."""

import numpy as np


def squared(points, centers):
    return ((points[:, None].astype(float) - centers) ** 2).sum(axis=2)


def label(points, keep, centers, dtype):
    """Labels, counts and error."""
    live = keep != 0 if keep.size else np.ones(len(points), bool)
    distances = squared(points[live], centers)
    labels = np.full(len(points), np.iinfo(dtype).max, dtype)
    labels[live] = distances.argmin(axis=1)
    return labels, np.bincount(labels[live], minlength=len(centers)), distances.min(axis=1).sum()


def error(points, weights, centers):
    return squared(points, centers).min(axis=1) @ weights


def means(points, weights, labels, centers):
    """Empty classes keep their centres."""
    return np.array(
        [
            np.average(points[labels == c], axis=0, weights=weights[labels == c]) if c in labels else center
            for c, center in enumerate(centers)
        ]
    )


def step(points, weights, centers):
    """One iteration. Each empty class takes the point farthest from its centre, or from an earlier refill."""
    labels = squared(points, centers).argmin(axis=1)
    centers = means(points, weights, labels, centers)
    gaps = ((points - centers[labels]) ** 2).sum(axis=1)
    for empty in np.setdiff1d(range(len(centers)), labels):
        if gaps.max() > 0:
            centers[empty] = points[gaps.argmax()]
            gaps = np.minimum(gaps, ((points - centers[empty]) ** 2).sum(axis=1))
    return labels, centers


def lloyd(points, weights, centers):
    while True:
        labels, moved = step(points, weights, centers)
        if np.array_equal(moved, centers):
            return labels, centers
        centers = moved


def best_single_swap(points, weights, centers):
    """The least error that Lloyd reaches after moving any one centre to any one point."""
    trials = (np.vstack([np.delete(centers, c, 0), point]) for c in range(len(centers)) for point in points)
    return min(error(points, weights, lloyd(points, weights, trial)[1]) for trial in trials)


def cells(points, weights, most):
    """Split the cell with the largest sum of squares at the mean of its widest axis: means and weights."""

    def describe(members):
        centre = np.average(points[members], axis=0, weights=weights[members])
        return members, centre, weights[members] @ (points[members] - centre) ** 2 * (len(members) > 1)

    found = [describe(np.arange(len(points)))]
    while len(found) < most and max(cell[2].sum() for cell in found) > 0:
        worst = np.argmax([cell[2].sum() for cell in found])
        members, centre, spreads = found[worst]
        over = points[members, spreads.argmax()] > centre[spreads.argmax()]
        found[worst] = describe(members[~over])
        found.append(describe(members[over]))
    return np.array([cell[1] for cell in found]), np.array([weights[cell[0]].sum() for cell in found])


def pillars(points, weights, k, alpha, beta):
    """The paper's steps on distinct weighted points. Returns the pillars and the number of rejections."""
    distance = np.sqrt(squared(points, points))
    accumulated = np.linalg.norm(points - np.average(points, axis=0, weights=weights), axis=1)
    crowds = (distance <= beta * accumulated.max()) @ weights
    chosen, rejected = [], []
    while len(chosen) < k:
        untried = [point for point in range(len(points)) if point not in chosen + rejected]
        if untried:
            point = max(untried, key=lambda point: accumulated[point])
            if crowds[point] < alpha * weights.sum() / k:
                rejected.append(point)
                continue
        else:
            point = max(sorted(set(rejected) - set(chosen)), key=lambda point: crowds[point])
        chosen.append(point)
        accumulated = accumulated + distance[point]
    return chosen, len(rejected)


def rebalance(points, weights, labels, centers):
    """Pair the best offshoots with the cheapest merges. Returns the centres and the error saved."""
    k, centers, saved = len(centers), centers.copy(), 0

    def mean(members):
        return np.average(points[members], axis=0, weights=weights[members])

    def spread(members):
        return error(points[members], weights[members], mean(members)[None]) if members.any() else 0

    gaps = ((points - centers[labels]) ** 2).sum(axis=1)
    tips = points[[np.where(labels == c, gaps, -1).argmax() for c in range(k)]]
    far = ((points - tips[labels]) ** 2).sum(axis=1) < gaps
    classes = [labels == c for c in range(k)]
    gains = [spread(each) - spread(each & far) - spread(each & ~far) for each in classes]
    costs = np.array([[spread(a | b) - (spread(a) + spread(b)) for a in classes] for b in classes])
    np.fill_diagonal(costs, np.inf)
    merges, busy = [(a, costs[a].argmin()) for a in np.argsort(costs.min(axis=1), kind="stable")], set()
    for split in np.argsort(gains)[::-1]:
        if split not in busy:
            busy.add(split)
            pair = next((pair for pair in merges if busy.isdisjoint(pair)), None)
            if pair is None or gains[split] <= costs[pair]:
                break
            busy.update(pair)
            saved += gains[split] - costs[pair]
            centers[pair[1]] = mean(classes[pair[0]] | classes[pair[1]])
            centers[pair[0]], centers[split] = mean(classes[split] & far), mean(classes[split] & ~far)
    return centers, saved
