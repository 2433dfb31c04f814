"""A stand-in for a GPU: it computes on the CPU, and refuses what a GPU would.

It cannot be mixed with CPU tensors, turned into an array, or given float64, which MPS lacks. torch
cannot forget a device, so `install` is for a process of its own.
"""

from collections import Counter

import torch
from torch.utils import _pytree as pytree
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

NAME = "standin"
operations = Counter()

aten = torch.ops.aten
_TRANSFERS = {aten._to_copy, aten.copy_}
_TAKE_CPU_INDICES = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
_kept = []


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, values):
        if values.dtype == torch.float64:
            raise TypeError("The device has no float64.")
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset()}
        made = cls._make_wrapper_subclass(
            cls, values.shape, dtype=values.dtype, device=f"{NAME}:0", **layout
        )
        made.held = values
        return made

    def __repr__(self):
        return f"OnDevice({self.held})"

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        kind, kwargs = operation.overloadpacket, dict(kwargs or {})
        operations[kind.__name__] += 1
        _refuse_mixing(kind, args, kwargs)
        leaves = "device" in kwargs and kwargs["device"].type == "cpu"
        if "device" in kwargs:
            kwargs["device"] = torch.device("cpu")
        held, named = pytree.tree_map_only(cls, lambda values: values.held, (args, kwargs))
        result = operation(*held, **named)
        if result is not None and operation._schema.is_mutable:
            return kwargs.get("out", args[0])
        return result if leaves else pytree.tree_map_only(torch.Tensor, cls, result)


def _refuse_mixing(kind, args, kwargs):
    if kind in _TRANSFERS:
        return
    if kind in _TAKE_CPU_INDICES and isinstance(args[0], OnDevice):
        args = args[2:]
    # A CPU scalar passes for a number, except where a kernel reads it in place.
    scalars_pass = not kind.__name__.startswith("_fused")
    for value in pytree.tree_leaves((args, kwargs)):
        if torch.is_tensor(value) and value.is_cpu and (value.dim() or not scalars_pass):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {kind}.")


def _factory(operation):
    def make(*args, **kwargs):
        return OnDevice(operation(*args, **kwargs | {"device": "cpu"}))

    return make


def _lstm(inputs, states, weights, *options):
    """On any device but the CPU, torch would look for a fused cell."""
    _refuse_mixing(aten.lstm, (inputs, states, weights), {})
    on_cpu = pytree.tree_map(torch.Tensor.cpu, (inputs, states, weights))
    return tuple(result.to(NAME) for result in torch.lstm(*on_cpu, *options))


def install():
    _setup_privateuseone_for_python_backend(NAME)
    library = torch.library.Library("aten", "IMPL")
    for operation in (aten.empty.memory_format, aten.empty_strided.default, aten.arange.start_step):
        library.impl(operation, _factory(operation), "PrivateUse1")
    library.impl("_copy_from", lambda source, target, *_: target.copy_(source), "PrivateUse1")
    library.impl("lstm.input", _lstm, "AutogradPrivateUse1")
    _kept.append(library)
