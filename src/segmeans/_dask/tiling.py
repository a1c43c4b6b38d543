"""An image cut into blocks, each with a halo from its neighbours, and the graphs that run a job on each."""

import itertools
import uuid
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from .sums import boxed, gather, one_each, tree_sum

Box = tuple[slice, ...]
Chunks = tuple[tuple[int, ...], ...]


class Place(NamedTuple):
    """Where a block's own pixels lie."""

    box: Box  # In the whole image.
    inside: Box  # In the block with its halo.


class PerBlock(NamedTuple):
    """An argument of which each block gets its own entry. They are in C order."""

    values: Sequence[Any]


class Tiling(NamedTuple):
    """The blocks of an image. Along each axis, a block also sees `halo` pixels of any neighbour.

    A job is called as ``job(place, *arguments)``. It gets its own block of any Dask array among those, which
    must have as many blocks along these axes, and one along any others. It gets the value of an argument that
    is delayed, and its own entry of a `PerBlock`.
    """

    chunks: Chunks
    halo: tuple[int, ...]

    @classmethod
    def near(cls, chunks: Chunks, halo: Any = 0, grid: Any = 1, least: Any = 1) -> "Tiling":
        """About these chunks, but cut at multiples of `grid`, and no narrower than the halo or `least`.

        Each of those is a number, or one for each axis.
        """
        halo, grid, least = (np.broadcast_to(each, len(chunks)).tolist() for each in (halo, grid, least))
        fitted = tuple(map(_fitted, chunks, grid, map(max, halo, least)))
        return cls(fitted, tuple(depth * (len(sizes) > 1) for depth, sizes in zip(halo, fitted, strict=True)))

    @property
    def counts(self) -> tuple[int, ...]:
        """Blocks along each axis."""
        return tuple(map(len, self.chunks))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(sum, self.chunks))

    def places(self) -> list[Place]:
        """Of the blocks, in C order."""
        boxes, insides = [], []
        for sizes, depth in zip(self.chunks, self.halo, strict=True):
            edges = itertools.pairwise(itertools.accumulate(sizes, initial=0))
            boxes.append([slice(*pair) for pair in edges])
            insides.append([slice(0, sizes[0]), *(slice(depth, depth + size) for size in sizes[1:])])
        return list(map(Place, itertools.product(*boxes), itertools.product(*insides)))

    def cut(self, array: Any) -> Any:
        """A Dask array in these blocks, with their halos. Any further axes are in one piece."""
        chunks = *self.chunks, *((side,) for side in array.shape[len(self.chunks) :])
        if chunks == array.chunks and not any(self.halo):
            return array
        array = _renamed(array).rechunk(chunks, method="tasks")  # Only neighbours exchange pixels.
        return da.overlap.overlap(array, dict(enumerate(self.halo)), "none") if any(self.halo) else array

    def map(self, job: Callable[..., Any], dtype: Any, *arguments: Any, chunks: Chunks | None = None) -> Any:
        """The lazy array whose blocks the job gives. It has this tiling's chunks, unless others are given."""
        name, chunks, tasks = new_name(), chunks or self.chunks, {}
        for number, (index, place) in enumerate(zip(np.ndindex(self.counts), self.places(), strict=True)):
            key = _key(name, index, len(chunks))
            tasks[key] = Task(key, job, place, *(_share(each, index, number) for each in arguments))
        return _as_array(name, tasks, arguments, chunks, dtype)

    def sum(self, job: Callable[..., Any], add: Callable[..., Any], *arguments: Any, only: Any = None) -> Any:
        """The lazy sum of the job's results. `only` lists the blocks to run it on, numbered in C order."""
        return tree_sum(self._boxes(job, arguments, only), add)

    def gather(self, job: Callable[..., Any], *arguments: Any, only: Any = None) -> list[Any]:
        """The job's results, in order. They are computed now."""
        return gather(self._boxes(job, arguments, only))

    def _boxes(self, job: Callable[..., Any], arguments: tuple[Any, ...], only: Any) -> Any:
        """A Dask array with a box in a block of its own for each result."""
        name, indices, places = new_name(), list(np.ndindex(self.counts)), self.places()
        numbers, tasks = range(len(places)) if only is None else only, {}
        for at, number in enumerate(numbers):
            shares = (_share(each, indices[number], number) for each in arguments)
            tasks[name, at] = Task((name, at), boxed, job, places[number], *shares)
        return _as_array(name, tasks, arguments, one_each((len(numbers),)), object)


def new_name() -> str:
    return f"segmeans-{uuid.uuid4().hex}"


def _renamed(array: Any) -> Any:
    """The same blocks under new keys.

    Dask may fuse a block that several tasks read in one graph, and not in the next. If a cluster still knows
    the key from an earlier pass, it then warns that one key has two recipes.
    """
    return array.map_blocks(_same, name=new_name(), meta=array._meta)


def _same(block: Any) -> Any:
    return block


def _as_array(
    name: str, tasks: dict[Any, Any], arguments: tuple[Any, ...], chunks: Chunks, dtype: Any
) -> Any:
    lazy = [each for each in arguments if isinstance(each, da.Array | Delayed)]
    graph = HighLevelGraph.from_collections(name, tasks, lazy)
    return da.Array(graph, name, chunks, meta=np.empty((0,) * len(chunks), dtype))


def _fitted(sizes: tuple[int, ...], grid: int, least: int) -> tuple[int, ...]:
    length, cuts = sum(sizes), [0]
    for end in itertools.accumulate(sizes):
        cut = end // grid * grid
        if cuts[-1] + least <= cut <= length - least:
            cuts.append(cut)
    return tuple(stop - start for start, stop in itertools.pairwise([*cuts, length]))


def _key(name: str, index: tuple[int, ...], axes: int) -> tuple[Any, ...]:
    """Of a block of an array that may have further axes, each in one piece."""
    return name, *index, *(0,) * (axes - len(index))


def _share(argument: Any, index: tuple[int, ...], number: int) -> Any:
    """What one block's task gets of an argument."""
    if isinstance(argument, da.Array):
        return TaskRef(_key(argument.name, index, argument.ndim))
    if isinstance(argument, Delayed):
        return TaskRef(argument.key)
    return argument.values[number] if isinstance(argument, PerBlock) else argument
