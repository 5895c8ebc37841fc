"""The bounded search of a large ontology: a group of like subjects is scored against a pool of its own."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from owlembed.embedding.devices import chunks, in_parallel
from owlembed.logic.normal import Ints
from owlembed.ranking.space import Best, SearchSpace
from owlembed.ranking.sparse import Matrix

MOST_EXACT = 8000
"""Of answers. A GPU scores all pairs at any size."""
_REGION, _GROUP, _KMEANS_ROUNDS = 2048, 32, 3
_SMALLEST_POOL, _LARGEST_POOL, _ANSWERS_PER_PLACE = 1024, 6144, 48
_REGIONS_SHARE, _POOLS_PER_REGION, _SAMPLING = 1 / 6, 12, 16

Region = list[Ints]
"""Groups of concepts whose boxes lie close together."""


def needs_pools(space: SearchSpace) -> bool:
    return space.embedding.device.type == "cpu" and len(space.columns) > MOST_EXACT


def _clusters(centres: Tensor, ids: Ints, size: int) -> list[Ints]:
    """K-means, into clusters of about `size`. By distance, a few means would take nearly all; so by angle."""
    points = centres[ids]
    points -= points.mean(0)
    directions = points[::size]
    for _ in range(_KMEANS_ROUNDS):
        nearest = (points @ normalize(directions).T).argmax(1)
        directions = torch.zeros_like(directions).index_add_(0, nearest, points)
    sizes = nearest.bincount()
    members = nearest.argsort(stable=True).split(sizes.tolist())
    return [ids[places.numpy()] for places in members if len(places)]


def _groups(centres: Tensor, ids: Ints) -> Region:
    """K-means leaves some clusters far too large for one pool, and those are clustered again."""
    clusters = _clusters(centres, ids, _GROUP)
    if len(clusters) == 1:
        return clusters
    groups = []
    for cluster in clusters:
        groups += _groups(centres, cluster) if len(cluster) > 3 * _GROUP else [cluster]
    return groups


def regions(centres: Tensor) -> list[Region]:
    return [_groups(centres, ids) for ids in _clusters(centres, np.arange(len(centres)), _REGION)]


def _pools(space: SearchSpace, groups: list[Ints], size: int) -> Iterator[SearchSpace]:
    """For each group, about `size` answers that score best for its mean."""
    embedding = space.embedding
    for part in chunks(len(groups), len(space.columns) * embedding.size, embedding.device):
        scores = space.scores(torch.stack([embedding.lefts[group].mean(0) for group in groups[part]]))
        # A sample tells the score that so many answers reach.
        sample = scores[:, ::_SAMPLING]
        limits = sample.topk(min(size // _SAMPLING, sample.shape[1])).values[:, -1:]
        for chosen in (scores >= limits).numpy():
            yield space.narrowed(np.flatnonzero(chosen))


def best_in_pools(space: SearchSpace, all_regions: list[Region], known: Matrix, count: int) -> Best:
    """For every concept. A group's pool is drawn from a wider one, which its region shares."""
    lefts, answers = space.embedding.lefts, len(space.columns)
    size = int(np.clip(answers // _ANSWERS_PER_PLACE, _SMALLEST_POOL, _LARGEST_POOL))
    shared_size = max(int(answers * _REGIONS_SHARE), size * _POOLS_PER_REGION)
    best = Best(np.zeros((len(lefts), count), np.float32), np.zeros((len(lefts), count), np.int64))

    def fill(region: Region) -> None:
        (shared,) = _pools(space, [np.concatenate(region)], shared_size)
        for group, pool in zip(region, _pools(shared, region, size), strict=True):
            best.scores[group], best.columns[group] = pool.best(lefts[group], known[group], count)

    list(in_parallel(fill, all_regions))
    return best
