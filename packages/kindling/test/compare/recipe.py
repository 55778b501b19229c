"""The Python side of main.ts: it samples a data set into a folder, or trains by that folder's plan."""

import copy, csv, email, email.policy, gzip, json, math, random, re, sys
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from PIL import Image

TESTED = 2000
work, action = Path(sys.argv[1]), sys.argv[2]
hf.logging.set_verbosity_error()
hf.logging.disable_progress_bar()
torch.manual_seed(0)
random.seed(0)


def save_starts(model, preprocessor):
    for name, each in [("pretrained", model), ("random", type(model)(model.config))]:
        each.save_pretrained(work / name)
        preprocessor.save_pretrained(work / name)


def spam(folder, count):
    """The subject and the first words of some messages, and of more to test on."""
    texts = {}
    for path in sorted(folder.glob("*/*.txt")):
        message = email.message_from_bytes(path.read_bytes(), policy=email.policy.compat32)
        part = next((part for part in message.walk() if part.get_content_maintype() == "text"), message)
        body = re.sub(r"<[^>]*>", " ", (part.get_payload(decode=True) or b"").decode("latin-1"))
        text = " ".join(re.sub(r"[^!-~]+|([^\w\s])\1+", " ", f"{message['subject']} {body}").split())[:160].strip()
        texts[text] = "spam" if path.parent.name.startswith("spam") else "ham"
    rows = random.sample(sorted(texts.items()), count + min(TESTED, 5 * count))
    with open(work / "train.csv", "w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows[:count]])
    name = "sentence-transformers/all-MiniLM-L6-v2"
    save_starts(hf.AutoModel.from_pretrained(name), hf.AutoTokenizer.from_pretrained(name))
    return rows[count:]


def fashion(folder, trained):
    """Some images, and more to test on, which the model sees at 64 pixels so that a run takes a minute."""
    for part, name, count in [("train", "train", trained), ("t10k", "test", min(TESTED, 5 * trained))]:
        read = lambda kind, skip: np.frombuffer(gzip.open(folder / f"{part}-{kind}-ubyte.gz").read(), np.uint8, offset=skip)
        rows = []
        for index, (pixels, label) in enumerate(zip(read("images-idx3", 16).reshape(-1, 28, 28)[:count], read("labels-idx1", 8))):
            path = work / name / str(label) / f"{index}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
            rows.append((str(path), str(label)))
    name = "microsoft/resnet-18"
    processor = hf.AutoImageProcessor.from_pretrained(name, backend="pil", size={"shortest_edge": 64})
    save_starts(hf.AutoModelForImageClassification.from_pretrained(name), processor)
    return rows


def train():
    plan, test = (json.loads((work / name).read_text()) for name in ["plan.json", "test.json"])
    if "maxLength" in plan:
        kind, tokenizer = hf.AutoModelForSequenceClassification, hf.AutoTokenizer.from_pretrained(work / "start")
        encode = lambda texts: tokenizer(texts, padding=True, truncation=True, max_length=plan["maxLength"], return_tensors="pt")
    else:
        kind, processor = hf.AutoModelForImageClassification, hf.AutoImageProcessor.from_pretrained(work / "start", backend="pil")
        encode = lambda paths: processor([Image.open(path).convert("RGB") for path in paths], return_tensors="pt")

    def run(model, rows):
        labels = torch.tensor([model.config.label2id[label] for _, label in rows])
        output = model(**encode([each for each, _ in rows]), labels=labels)
        return output.loss, (output.logits.argmax(1) == labels).sum().item()

    @torch.no_grad()
    def score(model, rows):
        batches = [rows[start : start + 16] for start in range(0, len(rows), 16)]
        results = [(*run(model.eval(), batch), len(batch)) for batch in batches]
        return sum(hits for _, hits, _ in results) / len(rows), sum(loss.item() * count for loss, _, count in results) / len(rows)

    model = kind.from_pretrained(work / "start")
    optimizer = torch.optim.AdamW([
        {"params": [weight], "lr": max(plan["lr"], 1e-3) if name.startswith("classifier") else plan["lr"], "weight_decay": 0.01 * (weight.ndim > 1)}
        for name, weight in model.named_parameters()
    ])
    steps = sum(map(len, plan["epochs"]))
    rising = math.ceil(0.1 * steps)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / rising, (steps - step) / (steps - rising)))
    best = None
    for epoch, batches in enumerate(plan["epochs"], 1):
        for batch in batches:
            run(model.train(), batch)[0].backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
            scheduler.step()
            optimizer.zero_grad()
        now = score(model, plan["validation"])
        print(f"Python, epoch {epoch}  valLoss {now[1]:.4g}  valAccuracy {now[0]:.4g}", file=sys.stderr)
        if best is None or now[0] >= best[0]:
            best = now[0], copy.deepcopy(model)
    print(json.dumps([score(each, test)[0] for each in [best[1], kind.from_pretrained(work / "pretrained-tuned")]]))


if action == "train":
    train()
else:
    (work / "test.json").write_text(json.dumps({"spam": spam, "fashion": fashion}[action](Path(sys.argv[3]), int(sys.argv[4]))))
