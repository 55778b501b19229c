"""Records what transformers' tokenizers and Pillow's image processors give, for preprocessing.test.ts.

    python record.py                  makes small tokenizers here, and writes cases.json
    python record.py FILE NAME...     records published models; test them with PREPROCESSING_CASES=FILE

It needs transformers, Pillow, sentencepiece and protobuf.
"""

import base64, io, json, random, sys, tempfile, unicodedata
from pathlib import Path

import numpy as np
import transformers as hf
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

HERE = Path(__file__).parent
TEXTS = [
    "Hello, world! It's 2024; I'LL pay $12.50.", "", " ", "  two  spaces  12 \t\n\r\n end ", "naïve cafe\u0301 İSTANBUL ΟΔΟΣ ß",
    "中文𠀀𫠠日本語 한국어", "👩‍👩‍👧 🇫🇷 ❤️ ©\u200d", "a\u0085b\ufeffc\u00a0d\u200be\u00adf\x00g\ufffdh\u3000i", "ﬁ ① ½ Ａ～ｶﾞ ²\u0301 x² ٣٤", "नमस्ते สวัสดีทำ مرحبا\u061d",
    "a [MASK] b <mask> c</s><s> <|endoftext|>d<extra_id_1> ▁x", "new newer anew. NEW", "x" * 120, "__proto__ constructor",
]
CHATS = [[
    {"role": "user", "content": "Hello there"}, {"role": "assistant", "content": "Hello, world"},
    {"role": "user", "content": "two"}, {"role": "assistant", "content": "café"},
]]
TEMPLATE = (
    "{{ bos_token or '' }}{% for m in messages %}<{{ m.role }}>\n  {% if m.role == 'assistant' %}\n    {%- generation -%}\n"
    "{{ m.content }}{{ eos_token }}{% endgeneration %}\n{% else %}{{ m.content }}{% endif %}\n{% endfor %}"
)


def small_tokenizers():
    import sentencepiece
    from sentencepiece import sentencepiece_model_pb2

    def train(model, words, trainer, **options):
        tokenizer = Tokenizer(model)
        tokenizer.pre_tokenizer = words
        tokenizer.train_from_iterator(TEXTS[:-2] * 2, trainer(show_progress=False, **options))
        return json.loads(tokenizer.to_str())["model"]

    def bpe(words, specials, **options):
        model = train(models.BPE(), words, trainers.BpeTrainer, special_tokens=specials, **options)
        return {"vocab": model["vocab"], "merges": [tuple(pair) for pair in model["merges"]]}

    def unigram(specials):
        with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
            rules.write("FB01\t66 69\nB2\t32\nFF21\t41\n65 301\tE9\nFEFF\t20\nD\t20\nA\t20\n200B\t\nFF76 FF9E\t30AC\n")
            rules.flush()
            file, proto = io.BytesIO(), sentencepiece_model_pb2.ModelProto()
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(TEXTS[:5] * 2), model_writer=file, vocab_size=90, hard_vocab_limit=False,
                normalization_rule_tsv=rules.name, minloglevel=2)
        proto.ParseFromString(file.getvalue())
        vocab = [(token, 0.0) for token in specials] + [(each.piece, round(each.score, 3)) for each in proto.pieces[3:]]
        return {"vocab": vocab, "_spm_precompiled_charsmap": proto.normalizer_spec.precompiled_charsmap}

    on_bytes = lambda specials: bpe(pre_tokenizers.ByteLevel(add_prefix_space=False), specials, vocab_size=320, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    pieces = train(models.WordPiece(), pre_tokenizers.BertPreTokenizer(), trainers.WordPieceTrainer, vocab_size=220, special_tokens=["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"])
    made = {
        "bert": hf.BertTokenizer(vocab=pieces["vocab"]),
        "gpt2": hf.GPT2Tokenizer(**on_bytes(["<|endoftext|>"]), chat_template=TEMPLATE),
        "roberta": hf.RobertaTokenizer(**on_bytes(["<s>", "<pad>", "</s>", "<unk>"]), add_prefix_space=True, mask_token=hf.AddedToken("<mask>", lstrip=True, special=True)),
        "qwen2": hf.Qwen2Tokenizer(**on_bytes(["<|endoftext|>"])),
        "llama": hf.LlamaTokenizer(**bpe(pre_tokenizers.Metaspace(), ["<unk>", "<s>", "</s>"] + [f"<0x{i:02X}>" for i in range(256)], vocab_size=360, limit_alphabet=60), add_bos_token=True, chat_template=TEMPLATE),
        "t5": hf.T5Tokenizer(**unigram(["<pad>", "</s>", "<unk>"]), extra_ids=2),
        "xlm-roberta": hf.XLMRobertaTokenizer(**unigram(["<s>", "<pad>", "</s>", "<unk>"])),
    }
    made["bert"].add_tokens([hf.AddedToken("new", single_word=True)])
    plain = Tokenizer.from_str(made["qwen2"].backend_tokenizer.to_str())
    plain.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Punctuation(), pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel()])
    made["plain"] = hf.PreTrainedTokenizerFast(tokenizer_object=plain, eos_token="<|endoftext|>")
    for tokenizer in made.values():
        folder = tempfile.mkdtemp()
        tokenizer.save_pretrained(folder)
        yield folder, {path.name: compact(path) for path in Path(folder).iterdir()}


def compact(path):
    text = path.read_text()
    return json.loads(text) if path.suffix == ".json" else text


def record_tokenizer(source, texts):
    tokenizer = hf.AutoTokenizer.from_pretrained(source)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    ids = tokenizer(texts).input_ids
    batches = []
    for max_length, side in [(9, "left"), (16, "right")]:
        batch = tokenizer(TEXTS[:6], TEXTS[:6][::-1], max_length=max_length, truncation=True, padding=True, padding_side=side)
        batches.append({"maxLength": max_length, "paddingSide": side, **batch})
    chats = [
        {"messages": chat, **tokenizer.apply_chat_template(chat, return_assistant_tokens_mask="endgeneration" in tokenizer.chat_template)}
        for chat in CHATS if tokenizer.chat_template
    ]
    decoded = tokenizer.batch_decode(ids[: len(TEXTS)], skip_special_tokens=True)
    return {"class": type(tokenizer).__name__, "ids": ids, "decoded": decoded, "batches": batches, "chats": chats}


def record_images(source, scale):
    processor = hf.AutoImageProcessor.from_pretrained(source, backend="pil")
    generator, cases = np.random.default_rng(0), []
    for height, width, channels, kind in [(23, 37, 3, "png"), (5, 4, 1, "png"), (30, 13, 4, "png"), (24, 17, 3, "jpeg")]:
        file = io.BytesIO()
        Image.fromarray(generator.integers(0, 256, (height * scale, width * scale, channels), np.uint8).squeeze()).save(file, kind)
        pixels = processor(Image.open(file).convert("RGB")).pixel_values[0]
        encode = lambda data: base64.b64encode(data).decode()
        cases.append({"file": encode(file.getvalue()), "shape": pixels.shape, "pixels": encode(pixels.astype("<f4").tobytes())})
    return cases


def every_character():
    """Each assigned character between letters, and seeded mixtures."""
    rare = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co", "Lo")]
    rare += [chr(code) for code in range(0, 0x32000, 41) if not 0xD800 <= code < 0xE000]
    random.seed(0)
    parts = list("".join(TEXTS[:-2])) + [" "] * 30
    mixtures = ["".join(random.choices(parts, k=random.choice([5, 20, 600]))) for _ in range(300)]
    return [f"a{one}b {one}" for one in rare] + mixtures


if len(sys.argv) > 1:
    out, texts, names = Path(sys.argv[1]), TEXTS + every_character(), sys.argv[2:]
    is_vision = lambda name: hf.AutoConfig.from_pretrained(name).model_type in ("vit", "resnet")
    tokenizers = [{"name": name, **record_tokenizer(name, texts)} for name in names if not is_vision(name)]
    images = [{"name": name, "cases": record_images(name, 19)} for name in names if is_vision(name)]
else:
    out, texts, images = HERE / "cases.json", TEXTS, []
    tokenizers = [{"files": files, **record_tokenizer(folder, texts)} for folder, files in small_tokenizers()]
    for config in [
        {"image_processor_type": "ViTImageProcessor", "size": {"height": 7, "width": 9}},
        {"feature_extractor_type": "ConvNextFeatureExtractor", "size": 8, "crop_pct": 0.7, "image_mean": [0.485, 0.456, 0.406]},
        {"image_processor_type": "DeiTImageProcessor", "size": {"shortest_edge": 6}, "crop_size": 9, "resample": 1},
    ]:
        folder = Path(tempfile.mkdtemp())
        (folder / "preprocessor_config.json").write_text(json.dumps(config))
        images.append({"files": {"preprocessor_config.json": config}, "cases": record_images(folder, 1)})
out.write_text(json.dumps({"texts": texts, "tokenizers": tokenizers, "images": images}, separators=(",", ":")) + "\n")
