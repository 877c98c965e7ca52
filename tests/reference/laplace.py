"""The Laplace distance, pixel by pixel, with SciPy's sparse LU. It cannot follow an underflow."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

from reference.scores import wide_void

FACES = [(0, -1), (0, 1), (-1, 0), (1, 0)]
INNER, OUTER, WALL = -1, -2, -3


def links_of(region, inner, outer):
    """For each pixel of `region` and each face: the neighbour's number, or what lies there."""
    kinds = np.where(inner, INNER, np.where(outer, OUTER, WALL))
    kinds[region] = np.arange(region.sum())
    kinds = np.pad(kinds, 1, constant_values=WALL)
    y, x = np.nonzero(region)
    return np.stack([kinds[y + 1 + dy, x + 1 + dx] for dy, dx in FACES], axis=1)


def weights_of(links, spacing):
    along = np.repeat([spacing[1] ** -2.0, spacing[0] ** -2.0], 2)
    return along * np.where(links >= 0, 1, np.where(links == WALL, 0, 2))


def system(links, spacing=(1, 1)):
    """The matrix, and the right-hand sides for u and for 1 - u."""
    weights = weights_of(links, spacing)
    pixel, face = np.nonzero(links >= 0)
    size = (len(links), len(links))
    between = sparse.csc_array((weights[pixel, face], (pixel, links[pixel, face])), size)
    sides = [(weights * (links == side)).sum(axis=1) for side in (OUTER, INNER)]
    return (sparse.diags_array(weights.sum(axis=1)) - between).tocsc(), np.stack(sides, axis=1)


def upwind_lengths(links, rising, falling, spacing):
    """Lengths in the direction of `rising`, where `falling` is 1 - rising. Both end in the values
    on WALL, OUTER and INNER, so that the links index them."""
    count = len(links)
    low = (rising < falling)[:count, None]
    drop = np.where(
        low, rising[:count, None] - rising[links], falling[links] - falling[:count, None]
    )
    inflow = np.maximum(drop, 0) * weights_of(links, spacing)
    lengths = np.zeros(count + 3)
    key = np.where(low[:, 0], rising[:count], -falling[:count])
    for pixel in np.lexsort((key, ~low[:, 0])):
        if inflow[pixel].any():
            part = inflow[pixel] / inflow[pixel].sum()
            x, y = part[:2].max(), part[2:].max()
            step = np.hypot(x * spacing[1], y * spacing[0]) / (x + y)
            lengths[pixel] = part @ lengths[links[pixel]] + step
    return lengths[:count]


def regions(reference, prediction):
    """Each wrong region's pixels as (rows, columns), and its links."""
    inner, outer = reference & prediction, ~reference & ~prediction
    for wrong in (prediction & ~reference, reference & ~prediction):
        labels, _ = ndimage.label(wrong)
        for label, box in enumerate(ndimage.find_objects(labels), 1):
            box = tuple(slice(max(each.start - 1, 0), each.stop + 1) for each in box)
            region = labels[box] == label
            y, x = np.nonzero(region)
            yield (y + box[0].start, x + box[1].start), links_of(region, inner[box], outer[box])


def is_matched(links):
    return (links == INNER).any() and (links == OUTER).any()


def potential(reference, prediction, spacing=(1, 1)):
    """u on the matched regions, and NaN elsewhere."""
    result = np.full(reference.shape, np.nan)
    for pixels, links in regions(reference, prediction):
        if is_matched(links):
            matrix, sides = system(links, spacing)
            result[pixels] = splu(matrix).solve(sides)[:, 0]
    return result


def distance_to_contour(mask, spacing):
    edt = ndimage.distance_transform_edt
    return edt(mask, spacing) + edt(~mask, spacing) - min(spacing) / 2


def laplace(reference, prediction, spacing=(1, 1), scored=None):
    """Mean, maximum and unmatched pixels. The masks' ignored pixels must be filled already."""
    scored = np.ones(reference.shape, bool) if scored is None else scored
    wrong = int(((reference != prediction) & scored).sum())
    if wrong == 0:
        return 0.0, 0.0, 0
    if any(mask.all() or not mask.any() for mask in (reference, prediction)):
        return np.inf, np.inf, wrong

    to_reference = distance_to_contour(reference, spacing)
    to_prediction = distance_to_contour(prediction, spacing)
    wide = wide_void(reference, prediction, scored, spacing)
    at_void = scored & ndimage.maximum_filter(wide, 3)
    found, stand_ins, unmatched = [0.0], [], 0
    for (y, x), links in regions(reference, prediction):
        if is_matched(links):
            matrix, sides = system(links, spacing)
            u, rest = np.vstack([splu(matrix).solve(sides), [[0, 0], [1, 0], [0, 1]]]).T
            ending_on = {
                OUTER: upwind_lengths(links, u, rest, spacing),
                INNER: upwind_lengths(links, rest, u, spacing),
            }
        else:
            ending_on = None
            unmatched += int(scored[y, x].sum())
            to_other = to_prediction if reference[y[0], x[0]] else to_reference
            stand_ins += list(to_other[y, x][at_void[y, x]])
        for pixel, face in np.argwhere((links == INNER) | (links == OUTER)):
            here = y[pixel], x[pixel]
            there = here[0] + FACES[face][0], here[1] + FACES[face][1]
            if wide[here] and wide[there]:
                continue
            if ending_on:
                found.append(ending_on[links[pixel, face]][pixel])
            else:
                other = to_reference if reference[here] == reference[there] else to_prediction
                found.append((other[here] + other[there]) / 2)

    faces = sum(
        ((mask[1:] != mask[:-1]) & (counted[1:] | counted[:-1])).sum()
        for each in (reference, prediction)
        for mask, counted in ((each, ~wide), (each.T, ~wide.T))
    )
    found += stand_ins
    return sum(found) / max(faces + len(stand_ins), 1), max(found), unmatched
