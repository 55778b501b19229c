"""Writes models as others export them: python models.py FOLDER PATTERN. Each gets inputs of other sizes than its example's."""
import pathlib, re, shutil, sys, warnings
import torch
from safetensors.torch import save_file

folder, pattern = pathlib.Path(sys.argv[1]), sys.argv[2]
folder.mkdir(parents=True, exist_ok=True)
warnings.simplefilter("ignore")


def images(batch, size):
    return {"images": torch.randn(batch, 3, 8 * size, 8 * size)}


def series(batch, length):
    return {"series": torch.randn(batch, length, 6)}


def tokens(batch, length):
    mask = torch.ones(batch, length, dtype=torch.int64)
    mask[0, -2:] = 0
    return {"input_ids": torch.randint(1, 50, (batch, length)), "attention_mask": mask}


class Calling(torch.nn.Module):
    def __init__(self, model, call):
        super().__init__()
        self.model, self.call = model, call

    def forward(self, first, second=None):
        return self.call(self.model, first, second)


def vision(name):
    import torchvision
    model = getattr(torchvision.models, name)()
    # With the statistics that it starts with, a deep model's outputs vanish.
    torch.optim.swa_utils.update_bn([images(8, 8)["images"]], model)
    return model, images


def text(name, **config):
    import transformers
    kind = getattr(transformers, name)
    model = kind(kind.config_class(vocab_size=50, num_hidden_layers=2, num_attention_heads=4, hidden_size=32, use_cache=False, **config))
    return Calling(model, lambda model, ids, mask: model(input_ids=ids, attention_mask=mask)[0]), tokens


def recurrent(kind):
    return Calling(kind(6, 5, 2, batch_first=True, bidirectional=True), lambda model, x, _: model(x)[0]), series


def decoder():
    nn = torch.nn
    return nn.Sequential(
        nn.ReflectionPad2d(1), nn.Conv2d(3, 8, 3, 2), nn.InstanceNorm2d(8, affine=True), nn.PReLU(), nn.AvgPool2d(3, 2, 1, True),
        nn.Upsample(scale_factor=2, mode="bilinear"), nn.GroupNorm(2, 8), nn.SiLU(), nn.ConvTranspose2d(8, 8, 3, 2, 1, 1),
        nn.PixelShuffle(2), nn.Upsample(scale_factor=2), nn.GELU(), nn.Conv2d(2, 1, 1),
    ), images


MODELS = {
    "resnet18": lambda: vision("resnet18"),
    "mobilenet_v3_small": lambda: vision("mobilenet_v3_small"),
    "decoder": decoder,
    "bert": lambda: text("BertModel", intermediate_size=48),
    "gpt2": lambda: text("GPT2LMHeadModel"),
    "llama": lambda: text("LlamaForCausalLM", intermediate_size=48, num_key_value_heads=2),
    "t5": lambda: text("T5EncoderModel", d_ff=48, d_kv=8, attn_implementation="eager"),
    "lstm": lambda: recurrent(torch.nn.LSTM),
    "gru": lambda: recurrent(torch.nn.GRU),
}


def export(path, build, dynamo, opset):
    model, inputs = build()
    example = inputs(2, 8)
    axes = {0: "batch", 2: "height", 3: "width"} if inputs is images else {0: "batch", 1: "length"}
    free = {"dynamic_axes": dict.fromkeys(example, axes)}
    if dynamo:
        free = {"dynamic_shapes": [dict.fromkeys(axes, torch.export.Dim.AUTO)] * len(example), "verbose": False}
    arguments = tuple(example.values())
    torch.onnx.export(model.eval(), arguments, path, input_names=list(example), dynamo=dynamo, opset_version=opset, **free)
    return inputs(3, 11)


def minilm(path):
    from huggingface_hub import hf_hub_download
    shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)
    inputs = tokens(3, 11)
    return {**inputs, "token_type_ids": torch.zeros_like(inputs["input_ids"])}


def scikit(path, name):
    import skl2onnx
    from sklearn import neural_network, pipeline, preprocessing
    x = torch.randn(40, 6)
    model = pipeline.make_pipeline(preprocessing.StandardScaler(), getattr(neural_network, name)(hidden_layer_sizes=[8], max_iter=5))
    model.fit(x.numpy(), x[:, :3].argmax(1).numpy())
    # ONNX Runtime's Node binding cannot give the maps that are the default.
    options = {"zipmap": False} if name == "MLPClassifier" else None
    path.write_bytes(skl2onnx.to_onnx(model, x[:1].numpy(), options=options).SerializeToString())
    return {"X": torch.randn(5, 6)}


writers = {"all-MiniLM-L6-v2": minilm}
for name in ("MLPClassifier", "MLPRegressor"):
    writers[name] = lambda path, name=name: scikit(path, name)
for name, build in MODELS.items():
    writers[f"{name}-traced"] = lambda path, build=build, opset=14 if name in ("bert", "gpt2", "llama", "t5") else 11: export(path, build, False, opset)
    writers[f"{name}-dynamo"] = lambda path, build=build: export(path, build, True, None)
writers["bert-dynamo-23"] = lambda path: export(path, MODELS["bert"], True, 23)

for name, write in writers.items():
    if re.search(pattern, name) and not (folder / f"{name}.safetensors").exists():
        torch.manual_seed(0)
        save_file(write(folder / f"{name}.onnx"), folder / f"{name}.safetensors")
