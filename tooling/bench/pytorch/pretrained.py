"""The twin of src/pretrained/kindling.ts: fine-tuning with transformers and PEFT."""

import json
import resource
import statistics
import sys
import time
import warnings

import peft
import torch
import transformers

warnings.simplefilter("ignore")
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
job = json.loads(sys.argv[1])
torch.set_num_threads(job["threads"])
tokens = job["batch"] * job["length"]
ids = (1000 + torch.arange(tokens) * 7919 % 20_000).view(job["batch"], -1)
if job["task"] == "lora":
    model = transformers.AutoModelForCausalLM.from_pretrained(job["model"], dtype=torch.float32, use_cache=False)
    model, labels = peft.get_peft_model(model, peft.LoraConfig(r=8, lora_alpha=16, task_type="CAUSAL_LM")), ids
else:
    model, labels = transformers.AutoModelForSequenceClassification.from_pretrained(job["model"]), ids[:, 0] % 2
optimizer = torch.optim.AdamW([each for each in model.train().parameters() if each.requires_grad], lr=2e-5, fused=True)

seconds = []
for _ in range(job["count"] + 1):
    start = time.perf_counter()
    model(input_ids=ids, attention_mask=torch.ones_like(ids), labels=labels).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    seconds.append(time.perf_counter() - start)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps(dict(tokensPerSecond=tokens / statistics.median(seconds[1:]), peakBytes=peak)))
