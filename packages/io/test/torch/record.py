"""Writes the files beside this one. Run it with PyTorch 2.6 or later."""
import argparse, collections, os, pathlib, sys, types
import numpy, torch

os.chdir(pathlib.Path(__file__).parent)
base = torch.arange(24.0).reshape(2, 3, 4)
tagged = torch.tensor([5.0])
tagged.note = "an attribute"
views = collections.OrderedDict(
    base=base, tied=base, turned=base.permute(2, 0, 1), part=base[1, 1:], stepped=base[:, 2, 1::2], scalar=base[1, 2, 3],
    expanded=base[0, 0, :2].expand(3, 2), empty=base[2:], parameter=torch.nn.Parameter(torch.ones(2)), tagged=tagged,
    half=base.half()[1].T,
)
for name in "float64 float16 bfloat16 int64 int32 int16 int8 uint8 bool".split():
    views[name] = torch.tensor([0, 1, 1 if name in ("uint8", "bool") else -3]).to(getattr(torch, name))
torch.save(views, "views.pt")
torch.save(views, "views-legacy.pt", _use_new_zipfile_serialization=False)
torch.save(views, "views-protocol-5.pt", pickle_protocol=5)
torch.save({name: torch.tensor([1, 65535]).to(getattr(torch, name)) for name in ("uint16", "uint32", "uint64")}, "unsigned.pt")

# Lightning's class, without Lightning.
module = sys.modules["lightning"] = types.ModuleType("lightning")
module.AttributeDict = type("AttributeDict", (dict,), {"__module__": "lightning"})
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))
optimizer = torch.optim.Adam(model.parameters())
model(torch.randn(4, 2)).square().sum().backward()
optimizer.step()
torch.save({
    "epoch": 3,
    "state_dict": model.state_dict(),
    "optimizer_states": [optimizer.state_dict()],
    "callbacks": {"ModelCheckpoint": {"best_model_score": torch.tensor(0.5), "dirpath": pathlib.PurePosixPath("runs")}},
    "hyper_parameters": module.AttributeDict(
        lr=0.1, sizes=(2, 3), tags={"a"}, low=-2**40, seed=2**100, activation=torch.nn.ReLU(), decay=numpy.float32(1),
        args=argparse.Namespace(name="é", flag=None), rng=torch.tensor([2**40]), queue=collections.deque([1]),
    ),
    "answer": model.eval()(torch.tensor([[1.0, 2.0]])).detach(),
}, "lightning.ckpt")

torch.save(model, "module.pt")
torch.save({
    "complex": {"w": torch.ones(1, dtype=torch.complex64)}, "float8": {"w": torch.ones(1).to(torch.float8_e4m3fn)},
    "sparse": {"w": torch.eye(2).to_sparse()}, "long": {"a": torch.ones(1), "w": torch.tensor([2**31])},
    "negated": {"w": torch.ones(1)._neg_view()},
}, "refused.pt")

# A tiny published model, in two shards.
from safetensors.torch import load_file
weights = list(load_file("../../../models/test/architectures/fixtures/gpt2/model.safetensors").items())
os.makedirs("../../../models/test/torch", exist_ok=True)
for i in (0, 1):
    torch.save(dict(weights[i::2]), f"../../../models/test/torch/part-{i}.bin", _use_new_zipfile_serialization=i == 0)
