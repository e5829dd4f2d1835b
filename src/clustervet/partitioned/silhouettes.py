"""Each cluster's mean silhouette over partitions: exact from centres, or Euclidean to a tolerance."""

from dataclasses import replace

import numpy as np

from clustervet.arrays import Floats, Ints
from clustervet.inputs.partition import Partition
from clustervet.partitioned.stream import Stream
from clustervet.spaces import Space
from clustervet.summaries.distance_sums import DistanceSums
from clustervet.summaries.sampled import SampledSilhouettes, first_quotas, sample_until
from clustervet.summaries.scatter import Scatter
from clustervet.summaries.silhouettes import Silhouettes, from_centres
from clustervet.summaries.sweep import block_sums, rectangle


def means_from_centres(stream: Stream, spread: Scatter, rooted: bool = False) -> Floats:
    """Exact under squared distances. `rooted`, they are the guesses for Euclidean ones."""

    def totals(_: int, space: Space, partition: Partition) -> Floats:
        return partition.totals(Silhouettes.of(from_centres(space, partition, spread), rooted).values)

    return stream.total(totals) / stream.partition.mass


def sampled_means(
    stream: Stream, spread: Scatter, tolerance: float, rng: np.random.Generator
) -> SampledSilhouettes | None:
    """Euclidean means, from a sample of rows that visits every partition."""
    whole, by_part = stream.partition, stream.sizes_by_part()
    before = by_part.cumsum(axis=0) - by_part

    def errors_of(quotas: Ints) -> tuple[Ints, Floats]:
        ranks = [
            rng.choice(size, quota, replace=False) for size, quota in zip(whole.sizes, quotas, strict=True)
        ]

        def draw(number: int, space: Space, partition: Partition) -> tuple[Floats, Ints]:
            local = Partition(partition.codes, partition.names, by_part[number])
            places = (chosen - first for chosen, first in zip(ranks, before[number], strict=True))
            rows = np.concatenate(
                [local.members(c)[at[(at >= 0) & (at < local.sizes[c])]] for c, at in enumerate(places)]
            )
            return space.data[rows], partition.codes[rows]

        rows, codes = map(np.concatenate, zip(*stream.map(draw), strict=True))
        sample = Partition(codes, whole.names, whole.sizes)
        distance_sums = DistanceSums(sample)
        distance_sums.add(
            stream.total(lambda _, space, partition: _sums_to(rows, space, partition))[None],
            np.arange(len(rows)),
        )
        assert stream.space is not None
        guess = Silhouettes.of(from_centres(replace(stream.space, data=rows), sample, spread), rooted=True)
        return codes, Silhouettes.of(distance_sums).values - guess.values

    quotas, guessed = (
        first_quotas(whole, tolerance, guessed=True),
        means_from_centres(stream, spread, rooted=True),
    )
    return sample_until(whole, tolerance, quotas, np.inf, guessed, errors_of)


def _sums_to(rows: Floats, space: Space, partition: Partition) -> Floats:
    """The sum of distances from each cluster's members in one partition to each of the sampled `rows`."""
    codes, k = np.append(np.full(len(rows), -1), partition.codes), partition.k
    both = replace(space, data=np.vstack((rows, space.data)))
    local, sums = (
        Partition(codes, partition.names, np.bincount(codes + 1, minlength=k + 1)[1:]),
        np.zeros((k, len(rows))),
    )
    for block in rectangle(both, local.span(), np.arange(len(rows))):
        (part,), first = block_sums(both, local, 1, block)[0], codes[local.order[block.members.start]]
        sums[first : first + len(part), block.points] += part
    return sums
