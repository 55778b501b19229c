"""Python's side of compare.ts, which runs it as `reference.py record|reload CASES.json`."""

import json
import sys
import warnings
from pathlib import Path

import peft
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer

warnings.simplefilter("ignore")
tf.logging.set_verbosity_error()
tf.logging.disable_progress_bar()
# Threads that wait for each other waste most of their time on a busy machine.
torch.set_num_threads(1)
OUTPUTS = ["logits", "last_hidden_state", "sentence_embedding"]


def whole(case, name):
    return getattr(tf, case["model"]).from_pretrained(name)


def inputs_for(case, model):
    if "Image" in case["model"]:
        pixels = torch.nn.functional.interpolate(torch.randn(1, 3, 14, 14), size=224, mode="bilinear")
        return dict(pixel_values=pixels, labels=torch.tensor([1]))
    tokenizer = tf.AutoTokenizer.from_pretrained(case["name"])
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    inputs = dict(tokenizer(case["texts"], padding=True, padding_side="right", return_tensors="pt"))
    labels = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, -100)
    if "Token" in case["model"]:
        labels = torch.where(labels < 0, labels, labels % model.config.num_labels)
    elif "Sequence" in case["model"]:
        labels = torch.tensor([0.0, 1.0] if model.config.num_labels == 1 else [0, 1])
    return inputs if case["model"] == "AutoModel" else dict(inputs, labels=labels)


def record(case):
    folder, groups = Path(case["folder"]), {}
    torch.manual_seed(0)
    embeds = case["model"] == "AutoModel"
    model = SentenceTransformer(case["name"]).eval() if embeds else whole(case, case["name"]).float()
    inputs = groups["input"] = inputs_for(case, model)
    run = (lambda: model(dict(inputs))) if embeds else (lambda: model(**inputs))
    with torch.no_grad():
        groups["output"] = {key: value for key, value in run().items() if key in OUTPUTS}
    if hasattr(model, "can_generate") and model.can_generate():
        prompt = {key: inputs[key][:1] for key in ["input_ids", "attention_mask"]}
        model.generation_config.eos_token_id = None
        groups["tokens"] = dict(greedy=model.generate(**prompt, max_new_tokens=50, do_sample=False)[:, -50:])
    if "lora" in case:
        # Kindling always trains a classifier's head, which PEFT does when it is told the task or the head.
        head = ["classifier"] if "Classification" in case["model"] else None
        config = peft.LoraConfig(lora_alpha=16, target_modules=case["lora"], modules_to_save=head)
        model = peft.get_peft_model(model, config).eval()
        model.save_pretrained(folder / "start")
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], lr=case["lr"], fused=True)
    losses = []
    for _ in range(20):
        optimizer.zero_grad()
        output = run()
        loss = output["sentence_embedding"].prod(0).sum().sub(1).square() if embeds else output.loss
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    groups["loss"] = dict(value=torch.stack(losses))
    tensors = {f"{group}/{key}": value.contiguous().clone() for group, values in groups.items() for key, value in values.items()}
    save_file(tensors, folder / "expected.safetensors", dict(about=json.dumps(dict(model=case["model"]))))


def reload(case):
    """The largest difference from Kindling's outputs, for each folder that it saved."""
    folder = Path(case["folder"])
    inputs, ours = load_file(folder / "inputs.safetensors"), load_file(folder / "outputs.safetensors")
    inputs = {key: value.long() if value.dtype == torch.int32 else value for key, value in inputs.items()}
    for saved in [path for path in [folder / "adapter", folder / "whole"] if path.exists()]:
        if "sentence_embedding" in ours:
            output = SentenceTransformer(str(saved)).eval()(dict(inputs))
        elif saved.name == "adapter":
            output = peft.PeftModel.from_pretrained(whole(case, case["name"]).float(), saved).eval()(**inputs)
        else:
            model, report = getattr(tf, case["model"]).from_pretrained(saved, output_loading_info=True)
            assert not report["missing_keys"] and not report["unexpected_keys"], report
            output = model(**inputs)
        yield saved.name, max((output[key] - value).abs().max().item() for key, value in ours.items() if key in output)


command, cases = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
for case in cases:
    try:
        with torch.set_grad_enabled(command == "record"):
            result = dict(reload(case)) if command == "reload" else record(case)
    except Exception as error:
        result = dict(error=repr(error))
    (Path(case["folder"]) / f"{command}.json").write_text(json.dumps(result or {}))
