"""Writes fixtures/: tiny random models as transformers, PEFT and sentence-transformers save them, with their answers.

    python packages/models/test/architectures/record.py

Each folder's expected.safetensors holds the inputs, the outputs, the loss, every gradient and generated tokens.
"""

import json
import shutil
import tempfile
from pathlib import Path

import peft
import torch
import transformers as tf
from safetensors.torch import save_file
from sentence_transformers import SentenceTransformer, models
from transformers.core_model_loading import revert_weight_conversion

FIXTURES = Path(__file__).parent / "fixtures"
WORDS = 19

SIZES = dict(hidden_size=8, num_attention_heads=2, intermediate_size=6, num_hidden_layers=1)
TEXT = dict(SIZES, vocab_size=WORDS, max_position_embeddings=12)
DECODER = dict(TEXT, max_position_embeddings=64, num_key_value_heads=1, eos_token_id=None)
SMALL = {
    "bert": TEXT,
    "roberta": TEXT,
    "xlm-roberta": TEXT,
    "distilbert": dict(dim=8, n_heads=2, hidden_dim=6, n_layers=1, vocab_size=WORDS, max_position_embeddings=12),
    "gpt2": dict(n_embd=8, n_head=2, n_layer=1, n_inner=6, vocab_size=WORDS, n_positions=20, bos_token_id=1, eos_token_id=None),
    "llama": DECODER,
    "qwen2": DECODER,
    "qwen3": dict(DECODER, head_dim=6),
    "t5": dict(d_model=8, d_kv=3, d_ff=6, num_heads=2, num_layers=1, vocab_size=WORDS, decoder_start_token_id=0, eos_token_id=None),
    "vit": dict(SIZES, image_size=8, patch_size=4, num_channels=2),
    "resnet": dict(num_channels=1, embedding_size=2, hidden_sizes=[4, 8], depths=[1, 1]),
}
LLAMA3 = dict(rope_type="llama3", rope_theta=50.0, factor=4.0, low_freq_factor=1.0, high_freq_factor=4.0, original_max_position_embeddings=32)
YARN = dict(rope_type="yarn", rope_theta=20.0, factor=2.0, original_max_position_embeddings=32, beta_fast=4)

# The folder, the end of the AutoModel class's name, the model type, and what is changed in its small config.
CASES = [
    ("bert", "", "bert", {}),
    ("bert-masked", "ForMaskedLM", "bert", dict(num_hidden_layers=2)),
    ("bert-untied", "ForMaskedLM", "bert", dict(tie_word_embeddings=False, hidden_act="relu", layer_norm_eps=0.1)),
    ("bert-classes", "ForSequenceClassification", "bert", dict(num_labels=3)),
    ("bert-regression", "ForSequenceClassification", "bert", dict(num_labels=1, hidden_act="quick_gelu")),
    ("bert-tokens", "ForTokenClassification", "bert", dict(num_labels=4, num_attention_heads=4)),
    ("distilbert-masked", "ForMaskedLM", "distilbert", dict(n_layers=2)),
    ("distilbert-classes", "ForSequenceClassification", "distilbert", dict(num_labels=3, problem_type="multi_label_classification")),
    ("distilbert-tokens", "ForTokenClassification", "distilbert", dict(activation="relu", sinusoidal_pos_embds=True)),
    ("roberta-masked", "ForMaskedLM", "roberta", dict(hidden_act="silu", type_vocab_size=1)),
    ("roberta-classes", "ForSequenceClassification", "roberta", dict(pad_token_id=2)),
    ("xlm-roberta-tokens", "ForTokenClassification", "xlm-roberta", dict(num_labels=3)),
    ("gpt2", "ForCausalLM", "gpt2", dict(n_inner=None)),
    ("gpt2-unscaled", "ForCausalLM", "gpt2", dict(n_layer=2, scale_attn_weights=False, scale_attn_by_inverse_layer_idx=True, tie_word_embeddings=False, activation_function="relu")),
    ("gpt2-classes", "ForSequenceClassification", "gpt2", dict(pad_token_id=0, num_labels=3)),
    ("gpt2-tokens", "ForTokenClassification", "gpt2", {}),
    ("llama", "ForCausalLM", "llama", dict(num_hidden_layers=2, tie_word_embeddings=True, pad_token_id=0)),
    ("llama-3", "ForCausalLM", "llama", dict(rope_parameters=LLAMA3, head_dim=8, attention_bias=True, mlp_bias=True, num_key_value_heads=None)),
    ("llama-classes", "ForSequenceClassification", "llama", dict(pad_token_id=0, rope_parameters=dict(rope_type="linear", factor=3.0, rope_theta=9.0))),
    ("qwen2", "ForCausalLM", "qwen2", dict(num_hidden_layers=2, use_sliding_window=True, sliding_window=3, max_window_layers=1)),
    ("qwen2-tokens", "ForTokenClassification", "qwen2", dict(num_attention_heads=4, num_key_value_heads=2)),
    ("qwen3", "ForCausalLM", "qwen3", dict(head_dim=8, rope_parameters=YARN, tie_word_embeddings=True)),
    ("qwen3-base", "", "qwen3", dict(attention_bias=True, rms_norm_eps=0.1)),
    ("t5", "ForSeq2SeqLM", "t5", dict(num_layers=2, num_decoder_layers=1, relative_attention_num_buckets=8, relative_attention_max_distance=5)),
    ("t5-gated", "ForSeq2SeqLM", "t5", dict(feed_forward_proj="gated-gelu", tie_word_embeddings=False, num_decoder_layers=2, use_cache=False)),
    ("t5-long", "", "t5", dict(d_model=2, d_ff=2, feed_forward_proj="gated-silu")),
    ("vit", "", "vit", dict(image_size=[8, 6], patch_size=[4, 2], qkv_bias=False, pooler_output_size=3)),
    ("vit-classes", "ForImageClassification", "vit", dict(num_hidden_layers=2, num_labels=3)),
    ("resnet", "", "resnet", dict(downsample_in_bottleneck=True, downsample_in_first_stage=True, hidden_act="gelu")),
    ("resnet-classes", "ForImageClassification", "resnet", dict(num_labels=3, depths=[2, 1])),
    ("resnet-basic", "ForImageClassification", "resnet", dict(layer_type="basic", hidden_sizes=[2, 3])),
]

# The folder, the base's folder, the options of its fromPretrained, and LoraConfig's.
ADAPTERS = [
    ("lora-llama", "llama", {}, dict(task_type="CAUSAL_LM", target_modules=["q_proj", "down_proj"], use_rslora=True, rank_pattern={"down_proj": 3}, alpha_pattern={"layers.1.mlp.down_proj": 7}, modules_to_save=["lm_head"])),
    ("lora-gpt2", "gpt2-unscaled", {}, dict(task_type="CAUSAL_LM", target_modules=["c_attn", "c_proj", "lm_head"], fan_in_fan_out=True, bias="all")),
    ("lora-distilbert", "distilbert-masked", dict(num_labels=4), dict(task_type="SEQ_CLS", target_modules=["v_lin"], layers_to_transform=[1])),
    ("lora-vit", "vit-classes", {}, dict(target_modules="all-linear", exclude_modules=["classifier"], modules_to_save=["classifier"])),
]


def randomize(tensors):
    """Far from their usual start, so that no bias or norm can be skipped unseen."""
    for name, tensor in tensors:
        if tensor.is_floating_point():
            tensor.data.copy_(torch.rand_like(tensor) + 0.5 if "running_var" in name else torch.randn_like(tensor) * 0.5)


def inputs_for(name, task, config):
    if config.model_type in ("vit", "resnet"):
        size = getattr(config, "image_size", [13, 18])
        inputs = dict(pixel_values=torch.randn(3, config.num_channels, *([size] * 2 if isinstance(size, int) else size)))
        return dict(inputs, labels=torch.randint(config.num_labels, [3])) if task else inputs
    # Past the last of T5's usual buckets.
    rows, length = (1, 131) if name == "t5-long" else (3, 7)
    mask = torch.ones(rows, length, dtype=torch.long)
    if rows > 1:
        mask[1, 4:] = 0
        mask[2, :2] = 0
    ids = torch.randint(3, WORDS, [rows, length]).masked_fill(mask == 0, config.pad_token_id or 0)
    inputs = dict(input_ids=ids, attention_mask=mask)
    if config.model_type == "bert":
        inputs["token_type_ids"] = torch.randint(2, [rows, length])
    if name == "t5-long":
        inputs["decoder_input_ids"] = ids.flip(1)
    if task == "ForSequenceClassification":
        count = config.num_labels
        many = torch.randint(2, [rows, count]).float()
        inputs["labels"] = torch.randn(rows) if count == 1 else many if config.problem_type else torch.randint(count, [rows])
    elif task == "ForSeq2SeqLM":
        inputs["labels"] = torch.randint(3, WORDS, [rows, 6]).masked_fill(mask[:, 1:] + (torch.arange(6) < 2) == 0, -100)
    elif task:
        labels = ids if task == "ForCausalLM" else torch.randint(config.num_labels if "Token" in task else WORDS, ids.shape)
        inputs["labels"] = labels.masked_fill(mask * mask.roll(1, 1) == 0, -100)
    return inputs


def generated(model, inputs):
    """Row by row and without padding, which a batch must agree with."""
    results = {}
    for name, penalty in [("greedy", 1.0), ("penalised", 1.6)]:
        rows = [ids[mask == 1][None] for ids, mask in zip(inputs["input_ids"], inputs["attention_mask"])]
        options = dict(max_new_tokens=10, repetition_penalty=penalty, do_sample=False)
        results[name] = torch.cat([model.generate(input_ids=row, attention_mask=torch.ones_like(row), **options)[:, -10:] for row in rows])
    return results


def record(folder, task, model, inputs, named):
    output = model(**inputs)
    outputs = {key: output[key] for key in ["logits", "last_hidden_state", "pooler_output"] if output.get(key) is not None}
    loss = output.loss if task else sum(value.sin().mean() for value in outputs.values())
    loss.backward()
    gradients = named({name: each.grad for name, each in model.named_parameters() if each.grad is not None})
    tokens = generated(model, inputs) if task in ("ForCausalLM", "ForSeq2SeqLM") else {}
    write(folder, dict(input=inputs, output=outputs, loss=dict(value=loss), gradient=gradients, tokens=tokens), task, model.training)


def write(folder, groups, task, training=False):
    tensors = {f"{group}/{name}": value.detach().contiguous().clone() for group, values in groups.items() for name, value in values.items()}
    save_file(tensors, folder / "expected.safetensors", dict(about=json.dumps(dict(model=f"AutoModel{task}", training=training))))
    (folder / "README.md").unlink(missing_ok=True)


def record_model(name, task, model_type, changes):
    config = tf.AutoConfig.for_model(model_type, **{**SMALL[model_type], **changes})
    auto = getattr(tf, f"AutoModel{task}")
    model = auto.from_config(config)
    if name == "t5-gated":
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())
    randomize(model.state_dict().items())
    model.save_pretrained(FIXTURES / name)
    model = auto.from_pretrained(FIXTURES / name).train(name == "resnet-basic")
    record(FIXTURES / name, task, model, inputs_for(name, task, config), lambda named: revert_weight_conversion(model, named))


def record_adapter(name, base, options, settings):
    task = "ForSequenceClassification" if options else next(case[1] for case in CASES if case[0] == base)
    model = getattr(tf, f"AutoModel{task}").from_pretrained(FIXTURES / base, **options)
    model = peft.get_peft_model(model, peft.LoraConfig(r=2, lora_alpha=5, **settings)).eval()
    randomize((name, each) for name, each in model.named_parameters() if each.requires_grad)
    model.peft_config["default"].base_model_name_or_path = base
    model.save_pretrained(FIXTURES / name, save_embedding_layers=False)

    def factors(named):
        plain = {key.removeprefix("base_model.model.").replace(".default", ""): value for key, value in named.items() if "lora_" in key}
        return revert_weight_conversion(model.get_base_model(), plain)

    record(FIXTURES / name, task, model, inputs_for(name, task, model.config), factors)


def record_sentences():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(FIXTURES / "bert", folder, dirs_exist_ok=True)
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abcdefghijklmn"]
        tf.BertTokenizer(vocab={word: id for id, word in enumerate(words)}).save_pretrained(folder)
        transformer = models.Transformer(folder, max_seq_length=9)
    pooling = models.Pooling(8, ["lasttoken", "cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean"])
    model = SentenceTransformer(modules=[transformer, pooling, models.Dense(48, 3), models.Normalize()]).eval()
    model.save(str(FIXTURES / "sentences"), create_model_card=False)
    inputs = inputs_for("sentences", "", transformer.auto_model.config)
    write(FIXTURES / "sentences", dict(input=inputs, output=dict(sentence_embedding=model(dict(inputs))["sentence_embedding"])), "")


tf.logging.disable_progress_bar()
shutil.rmtree(FIXTURES, ignore_errors=True)
for make, cases in [(record_model, CASES), (record_adapter, ADAPTERS), (record_sentences, [()])]:
    for case in cases:
        torch.manual_seed(sum("".join(case[:1]).encode()))
        make(*case)
