"""A toy field, and tiny T5 and Marian teachers that learn it in seconds."""

import itertools
import json
import random

import sentencepiece
import torch
import transformers

from tests.support.marian import train_tokenizer

PARTS = (
    {"The old": "Die alte", "The new": "Die neue", "The big": "Die große", "The red": "Die rote"},
    {"pump": "Pumpe", "lamp": "Lampe", "probe": "Sonde", "saw": "Säge", "clock": "Uhr"},
    {"runs": "läuft", "stops": "hält", "waits": "wartet", "fails": "versagt"},
    {"today.": "heute.", "again.": "wieder.", "often.": "oft.", "for 17 days.": "seit 17 Tagen."},
)
FIELD = {
    " ".join(words): " ".join(part[word] for part, word in zip(PARTS, words, strict=True))
    for words in itertools.product(*PARTS)
}
UNSEEN = random.Random(0).sample(sorted(FIELD), 30)  # by the student
SEEN = [line for line in FIELD if line not in UNSEEN]
PROMPT = "German: "
_WHOLE_WORDS = {"model_type": "bpe"}
_LETTERS = " ".join("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,")


def make_t5(folder):
    folder.mkdir()
    path = folder / "spiece.model"
    text = [*(PROMPT + line for line in FIELD), *FIELD.values(), _LETTERS]
    tokens = train_tokenizer(path, text, pad_id=0, eos_id=1, unk_id=2, bos_id=-1, **_WHOLE_WORDS)
    config = transformers.T5Config(
        vocab_size=len(tokens),
        d_model=48,
        d_kv=12,
        d_ff=64,
        num_heads=4,
        num_layers=1,
        num_decoder_layers=3,
        decoder_start_token_id=0,
        task_specific_params={"translation_en_to_de": {"prefix": PROMPT}},
    )
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    _teach(model, _rows(path, tokens, FIELD, PROMPT), _rows(path, tokens, FIELD.values()))
    model.save_pretrained(folder)
    return folder


def make_marian(folder):
    folder.mkdir()
    source, target = folder / "source.spm", folder / "target.spm"
    pieces = train_tokenizer(source, [*FIELD, _LETTERS], **_WHOLE_WORDS)
    pieces += train_tokenizer(target, [*FIELD.values(), _LETTERS], **_WHOLE_WORDS)
    tokens = ["</s>", "<unk>", *sorted(set(pieces) - {"</s>", "<unk>", "<s>"}), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    (folder / "tokenizer_config.json").write_text('{"source_lang": "en", "target_lang": "de"}')
    config = transformers.MarianConfig(
        vocab_size=len(tokens),
        d_model=48,
        encoder_layers=1,
        decoder_layers=3,
        encoder_attention_heads=4,
        decoder_attention_heads=4,
        encoder_ffn_dim=64,
        decoder_ffn_dim=64,
        activation_function="swish",
        scale_embedding=True,
        init_std=0.1,
        eos_token_id=0,
        pad_token_id=len(tokens) - 1,
        decoder_start_token_id=len(tokens) - 1,
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    # OPUS-MT has a bias on its output, and starts its decoder from a row of zeros.
    model.final_logits_bias.normal_(std=0.5)
    embeddings = model.get_input_embeddings().weight
    embeddings.register_hook(lambda gradient: gradient.index_fill(0, torch.tensor([-1]), 0))
    _teach(model, _rows(source, tokens, FIELD), _rows(target, tokens, FIELD.values()))
    model.save_pretrained(folder)
    return folder


def _rows(path, tokens, lines, prompt=""):
    tokenizer = sentencepiece.SentencePieceProcessor(model_file=str(path))
    cut = ([*tokenizer.encode(prompt + line, out_type=str), "</s>"] for line in lines)
    rows = [torch.tensor([tokens.index(piece) for piece in pieces]) for pieces in cut]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)


def _teach(model, sources, targets, steps=150):
    torch.set_num_threads(1)
    optimizer = torch.optim.Adam(model.eval().parameters(), 0.01, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min(n / 15, 1 - n / steps))
    for batch in torch.randint(len(sources), (steps, 24)):
        source = sources[batch]
        model(source.clamp(min=0), source >= 0, labels=targets[batch]).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
