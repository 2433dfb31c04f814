"""Running tasks on Ray. It is an extra, so only `ray_session` imports this, and late."""

import ctypes
import io
import pickle
import sys
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import ray

from swaygraph.errors import InputError, ServerError, SwaygraphError
from swaygraph.history.history import History
from swaygraph.history.workers import ReadAround, Result, Shared, Task, Workers
from swaygraph.models.base import Model
from swaygraph.store.read.subgraphs import GraphReader, is_loopback
from swaygraph.utils.arrays import Array

_RETRIES = 3  # of a task whose worker or machine has died
_TASKS_AHEAD = 3  # per core, so that one slow task does not idle the others


class RayWorkers(Workers):
    def __init__(self, graph: GraphReader) -> None:
        self._graph = graph

    @property
    def count(self) -> int:
        return max(int(ray.cluster_resources().get("CPU", 0)), 1)

    def map(
        self, work: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        remote: Any = ray.remote(_run).options(name=work.__name__, max_retries=_RETRIES)
        begun: deque[Any] = deque()
        try:
            stored = ray.put(_Packed.of(shared))
            for task in tasks:
                begun.append(remote.remote(work, stored, _Packed.of(task)))
                if len(begun) > _TASKS_AHEAD * self.count:
                    yield _result(begun.popleft())
            while begun:
                yield _result(begun.popleft())
        except ray.exceptions.RayError as error:
            raise ServerError(f"Ray could not finish {work.__name__}. {error}") from error
        finally:
            for unwanted in begun:
                ray.cancel(unwanted)

    def reader(self, history: History) -> ReadAround:
        working = (node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU"))
        hosts = {node["NodeManagerAddress"] for node in working}
        require_reachable(self._graph, hosts - {ray.util.get_node_ip_address()})
        return self._graph._replace(as_of=history.as_of, bulk_hours=history.bulk_hours).around


def require_reachable(graph: GraphReader, other_machines: Collection[str]) -> None:
    if other_machines and is_loopback(graph.address.uri):
        raise InputError(
            f"Ray's workers on other machines (such as {min(other_machines)}) must read from "
            f"Neo4j, but {graph.address} can be reached from this machine only. A private server "
            "always is. Set NEO4J_URI to an address that they can reach."
        )


class _Packed(NamedTuple):
    """An object with its arrays apart, which a machine's workers then share without copying."""

    outline: bytes
    arrays: list[Array]

    @classmethod
    def of(cls, value: object) -> "_Packed":
        buffers: list[pickle.PickleBuffer] = []
        outline = io.BytesIO()
        _ForCpu(outline, protocol=5, buffer_callback=buffers.append).dump(value)
        return cls(
            outline.getvalue(), [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]
        )

    def opened(self) -> Any:
        """Ray marks its arrays read-only, for which numba would compile every kernel again."""
        return pickle.loads(self.outline, buffers=map(_unmarked, self.arrays))


class _ForCpu(pickle.Pickler):
    """A task has one core and no GPU, whatever the driver has."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Model):
            value = copy(value)
            value.device = "cpu"
        elif "torch" in sys.modules and sys.modules["torch"].is_tensor(value):
            value = value.detach().cpu()
        else:
            return NotImplemented
        return value.__reduce_ex__(5)


def _unmarked(array: Array) -> Any:
    view: Any = (ctypes.c_uint8 * array.nbytes).from_address(array.ctypes.data)
    view.owner = array  # which must outlive the view
    return view


def _run(work: Callable[[Any, Any], Any], shared: _Packed, task: _Packed) -> _Packed:
    """A failure is returned, since Ray keeps the text of one that is raised, ids and all."""
    try:
        return _Packed.of(work(shared.opened(), task.opened()))
    except SwaygraphError as error:
        return _Packed.of(error)
    except Exception:
        return _Packed.of(RuntimeError(f"A task failed on a worker.\n{traceback.format_exc()}"))


def _result(reference: Any) -> Any:
    packed: _Packed = ray.get(reference)
    # Copied, so that the object store has its room back.
    result = pickle.loads(packed.outline, buffers=map(np.copy, packed.arrays))
    if isinstance(result, Exception):
        raise result
    return result
