"""CPU tensors that claim to be on a GPU, and fail as real ones do when they meet a CPU tensor or NumPy."""

import torch
from torch.overrides import TorchFunctionMode

GPU = torch.device("cuda", 0)
_INDEXING = {"__getitem__", "__setitem__"}
_WAITING = {
    "item",
    "tolist",
    "cpu",
    "nonzero",
    "unique",
    "unique_consecutive",
    "bincount",
    "__bool__",
    "__int__",
    "__float__",
}


def _tensors(value):
    if isinstance(value, torch.Tensor):
        return [value]
    return [tensor for part in value for tensor in _tensors(part)] if isinstance(value, tuple | list) else []


def _on_gpu(tensor):
    return tensor.__dict__.get("on_gpu", False)


class Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        made = super().__new__(cls)
        made.place = torch.device(device)
        return made

    def __init__(self, device="cpu"):
        pass

    device = property(lambda self: self.place)


class FakeCuda(TorchFunctionMode):
    waits = 0
    """How often the host would have had to wait for the GPU."""

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = dict(options or {}), function.__name__
        if name == "__get__":
            on_gpu = function.__self__.__name__ == "device" and _on_gpu(arguments[0])
            result = GPU if on_gpu else function(*arguments)
            return self._placed(result, _on_gpu(arguments[0]))
        inputs = _tensors([*arguments, *options.values()])
        gpu = any(map(_on_gpu, inputs))
        if name == "to" and isinstance(arguments[1], str | torch.device):
            return self._placed(arguments[0].clone(), torch.device(arguments[1]).type == "cuda")
        if options.get("device") is not None:
            gpu, options["device"] = torch.device(options["device"]).type == "cuda", "cpu"
            self.waits += gpu and name in ("tensor", "as_tensor")
        elif gpu and name != "copy_":
            indices = _tensors(arguments[1]) if name in _INDEXING and _on_gpu(arguments[0]) else []
            strays = [t for t in inputs if not _on_gpu(t) and t.dim() and not any(t is i for i in indices)]
            assert not strays, f"{name} got tensors on two devices"
            assert name not in ("numpy", "__array__"), "a GPU tensor was handed to NumPy"
            sized_by_data = name == "repeat_interleave" and not options.get("output_size")
            self.waits += name in _WAITING or sized_by_data or any(i.dtype == torch.bool for i in indices)
        if (generator := options.get("generator")) is not None:
            assert (generator.device.type == "cuda") == gpu, f"{name} got a generator of another device"
        if name == "cpu":
            return arguments[0].detach().clone()
        return self._placed(
            function(*arguments, **options), gpu and (name != "copy_" or _on_gpu(arguments[0]))
        )

    def _placed(self, result, gpu):
        for tensor in _tensors(result) if gpu else ():
            tensor.on_gpu = True
        return result
