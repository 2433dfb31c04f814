"""The loops that follow cascades, forward from seeds and backward from a user.

They share a file because numba's cache does not notice a change in a kernel from another one.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from swaygraph.utils.arrays import Bools, Floats, Ints, mix, offsets
from swaygraph.utils.jit import kernel
from swaygraph.utils.threads import mapped

T = TypeVar("T")
RngState = np.uint64

_FEWEST_BLOCKS, _LARGEST_BLOCK = 16, 2**18
_ALMOST_SURE = 1 - 1e-9
_TIMED_STEP = 3  # costs as much as so many others
ANY_TIME = -1.0


class Links(NamedTuple):
    """Each node's links, as an alias table: a link fires if a Poisson process lands on it.

    A link's length is -log(1 - probability), and node v's come to hazard[v]. That length is cut
    into equal slots, the rows from start[v] to start[v + 1]. The part of a slot below `split` leads
    to the first of its two `ends`, and the rest to the second.

    Where time is short, `delays` has the median delay to each end, as a share of the time that
    there is. ANY_TIME stands for one that is spread evenly over it. Otherwise `delays` is empty.
    """

    start: Ints
    hazard: Floats
    split: Floats
    ends: Ints
    delays: Floats

    @classmethod
    def of(
        cls, nodes: int, tail: Ints, head: Ints, probability: Floats, delay: Floats | None
    ) -> Self:
        order, lengths = np.argsort(tail, kind="stable"), hazard_of(probability)
        start = offsets(np.bincount(tail, minlength=nodes))
        hazard = np.bincount(tail, lengths, nodes).astype(float)
        split, links = _alias_tables(start, hazard, order, lengths[order])
        delays = np.zeros((0, 2)) if delay is None else delay[links]
        return cls(start, hazard, split, head.astype(np.int32)[links], delays.astype(np.float32))


def hazard_of(probability: Floats) -> Floats:
    return np.asarray(-np.log1p(-np.minimum(probability, _ALMOST_SURE)))


def share_in_time(delay: Floats) -> Floats:
    """Of the links that fire, from a start at any time. Delays are log-logistic, of shape 2."""
    return np.asarray(1 - delay * np.arctan2(1, delay))


def in_threads(
    work: Callable[[range, RngState], T], draws: range, key: tuple[int, int], threads: int | None
) -> Iterator[T]:
    """Share some draws among threads. The blocks and their random numbers depend on `key` alone."""
    size = min(len(draws) // _FEWEST_BLOCKS + 1, _LARGEST_BLOCK)
    blocks = [draws[first : first + size] for first in range(0, len(draws), size)]
    states = mix(*key, [block.start for block in blocks])
    return mapped(lambda task: work(*task), list(zip(blocks, states, strict=True)), threads)


@kernel
def forward(
    links: Links,
    anyway: int,
    seeds: Ints,
    accept_rate: float,
    seats: float,
    runs: int,
    state: RngState,
) -> tuple[Floats, Floats, int]:
    """Over some runs: the sum, and the sum of squares, of what each prefix of the seeds adds to
    the cascade from `anyway`, within the seats; and the steps taken."""
    queue, seen = np.empty(anyway + 2, np.int32), np.zeros(anyway + 2, np.bool_)
    total, squares, work = np.zeros(len(seeds)), np.zeros(len(seeds)), 0
    timed, arrival, due = len(links.delays) > 0, np.empty(anyway + 2), [(0.0, 0)]
    for _ in range(runs):
        world, state = _bits(state)
        reached = uninvited = 0
        for rank in range(-1, len(seeds)):
            first = anyway if rank < 0 else seeds[rank]
            chance, state = _uniform(state)
            comes = rank < 0 or chance <= accept_rate
            if comes and timed:
                reached = _timed_walk(
                    links, first, queue, reached, seen, anyway + 1, world, arrival, due
                )
            elif comes and not seen[first]:
                reached, state = _walk(links, first, queue, reached, seen, anyway + 1, state)
            if rank < 0:
                uninvited = reached
            else:
                added = min(reached - 1, seats) - min(uninvited - 1, seats)
                total[rank] += added
                squares[rank] += added**2
        for place in range(reached):
            seen[queue[place]] = False
        work += reached
    return total, squares, work * (_TIMED_STEP if timed else 1)


@kernel
def backward(
    links: Links, anyway: int, roots: Ints, wanted: Bools, state: RngState
) -> tuple[Ints, Ints, Ints, int]:
    """For each root, the `wanted` nodes that reach it in one random world, unless `anyway` does.

    Gives the sets of one, the members and the sizes of the larger sets, and the steps taken.
    """
    queue, seen = np.empty(anyway + 2, np.int32), np.zeros(anyway + 1, np.bool_)
    alone, sizes = np.empty(len(roots), np.int32), np.empty(len(roots), np.int32)
    members = np.empty(4 * len(roots), np.int32)
    n_alone = n_sets = n_members = work = 0
    timed, arrival, due = len(links.delays) > 0, np.empty(anyway + 1), [(0.0, 0)]
    for root in roots:
        if timed:
            world, state = _bits(state)
            reached = _timed_walk(links, root, queue, 0, seen, anyway, world, arrival, due)
        else:
            reached, state = _walk(links, root, queue, 0, seen, anyway, state)
        work += reached
        needed, size = not seen[anyway], 0
        for place in range(reached):
            node = queue[place]
            seen[node] = False
            if needed and wanted[node]:
                queue[size] = node
                size += 1
        if size == 1:
            alone[n_alone] = queue[0]
            n_alone += 1
        elif size:
            if n_members + size > len(members):
                members = np.concatenate((members, np.empty(n_members + size, np.int32)))
            for place in range(size):
                members[n_members + place] = queue[place]
            sizes[n_sets] = size
            n_sets += 1
            n_members += size
    work *= _TIMED_STEP if timed else 1
    return alone[:n_alone], members[:n_members].copy(), sizes[:n_sets].copy(), work


@kernel
def _walk(
    links: Links, first: int, queue: Ints, reached: int, seen: Bools, stop: int, state: RngState
) -> tuple[int, RngState]:
    """Add to the queue all that `first` reaches, but give up on reaching `stop`.

    No coin is thrown for each link. As in SUBSIM, one draw skips to the next link that fires. Here
    the draw is an exponential wait, so unequal probabilities need no sorting or rejection.
    """
    start, hazard, split, ends, _ = links
    queue[reached], seen[first] = first, True
    done, reached = reached, reached + 1
    chance, state = _uniform(state)
    wait = -np.log(chance)
    while done < reached and not seen[stop]:
        node = queue[done]
        done += 1
        while wait < hazard[node]:
            place = wait / hazard[node] * (start[node + 1] - start[node])
            slot = start[node] + int(place)
            other = ends[slot, int(place - int(place) >= split[slot])]
            # Written whether or not it is new, because that branch cannot be predicted.
            queue[reached] = other
            reached += not seen[other]
            seen[other] = True
            chance, state = _uniform(state)
            wait -= np.log(chance)
        wait -= hazard[node]
    return reached, state


@kernel
def _timed_walk(
    links: Links,
    first: int,
    queue: Ints,
    reached: int,
    seen: Bools,
    stop: int,
    world: RngState,
    arrival: Floats,
    due: list[tuple[float, Any]],
) -> int:
    """As `_walk`, from time 0 until time 1. `due` is room for the arrivals to pass on.

    One who is reached again, and sooner, has more time to pass it on. So the `world` fixes which
    links fire and how long they take, however often they are looked at.
    """
    start, hazard, split, ends, delays = links
    queue[reached] = first
    reached += not seen[first]
    seen[first], arrival[first] = True, 0.0
    due.clear()
    due.append((0.0, np.int64(first)))
    done = 0
    while done < len(due) and not seen[stop]:
        time, node = due[done]
        done += 1
        chance, state = _uniform(_bits(world + np.uint64(node))[0])
        wait = -np.log(chance)
        while wait < hazard[node] and time == arrival[node]:
            place = wait / hazard[node] * (start[node + 1] - start[node])
            slot = start[node] + int(place)
            side = int(place - int(place) >= split[slot])
            other, median = np.int64(ends[slot, side]), delays[slot, side]
            chance, state = _uniform(state)
            then = time + (chance if median == ANY_TIME else median * np.sqrt(1 / chance - 1))
            if then < (arrival[other] if seen[other] else 1):
                queue[reached] = other
                reached += not seen[other]
                seen[other], arrival[other] = True, then
                due.append((then, other))
            chance, state = _uniform(state)
            wait -= np.log(chance)
    return reached


@kernel
def _alias_tables(start: Ints, hazard: Floats, names: Ints, lengths: Floats) -> tuple[Floats, Ints]:
    """Walker's method: each short link's slot is filled up from a long one. Uses up `lengths`.

    Gives each slot's split, and the `names` of its two links.
    """
    split, ends = np.ones(len(names), np.float32), np.empty((len(names), 2), np.int32)
    for node in range(len(hazard)):
        first, end = start[node], start[node + 1]
        for link in range(first, end):
            lengths[link] *= (end - first) / hazard[node]
            ends[link, 0] = ends[link, 1] = names[link]
        long = first
        for link in range(first, end):
            short = link
            while short <= link and lengths[short] < 1:
                while long < end and lengths[long] < 1:
                    long += 1
                if long == end:
                    break
                split[short], ends[short, 1] = lengths[short], names[long]
                lengths[long] -= 1 - lengths[short]
                short = long
    return split, ends


@kernel
def _uniform(state: RngState) -> tuple[float, RngState]:
    """A number in (0, 1], and the next state."""
    bits, state = _bits(state)
    return (float(np.int64(bits >> np.uint64(11))) + 1) * 2.0**-53, state


@kernel
def _bits(state: RngState) -> tuple[RngState, RngState]:
    """Random bits, and the next state: SplitMix64, whose upper bits need no last step."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB), state
