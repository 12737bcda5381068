"""A toy language that a tiny model learns in seconds, and tiny encoders that read it."""

import csv
import random
import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from hf_absa.starter.adapter import save_starter
from hf_absa.starter.name_head import NameHead

NOUNS = {"food": ["rice", "খাবার", "abinci"], "price": ["bill", "দাম", "farashi"], "service": ["staff", "ওয়েটার"]}
VERDICTS = {"positive": ["great", "ভালো", "kyau"], "negative": ["awful", "খারাপ", "muni"]}
FILLERS = ["today", "really", "again", "here", "আজ", "sosai", "honestly", "overall"]


def toy_rows(count=300, seed=0):
    """Return (text, aspect, polarity) rows. A fifth of the texts have two aspects, and some have none."""
    pick = random.Random(seed)
    texts = {}
    while len(texts) < count:
        aspects = pick.sample(sorted(NOUNS), pick.choices([0, 1, 2], [1, 7, 2])[0])
        labels = [(aspect, pick.choice(sorted(VERDICTS))) for aspect in aspects]
        clauses = [f"{pick.choice(NOUNS[aspect])} {pick.choice(VERDICTS[verdict])}" for aspect, verdict in labels]
        fillers = pick.sample(FILLERS, pick.randint(1, 3))
        texts[" ".join([" but ".join(clauses), *fillers]).strip() + "."] = labels or [("none", "")]
    return [(text, *label) for text, labels in texts.items() for label in labels]


def write_csv(path, rows, header=("text", "aspect", "polarity")):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def wordpiece_tokenizer():
    words = [word for group in (*NOUNS.values(), *VERDICTS.values(), FILLERS, ["but"]) for word in group]
    letters = [*string.ascii_letters, *string.digits, *map(chr, range(0x980, 0x9F0)), *"ɓɗƙƴ😡"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, "।", *words]
    tokens += [prefix + letter for letter in letters for prefix in ("", "##")]
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    return transformers.BertTokenizer(vocabulary, do_lower_case=False)


def byte_tokenizer():
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, bos_token="<s>", eos_token="</s>", pad_token="<pad>", unk_token="<unk>"
    )


def save_encoder(folder, family="bert"):
    tokenizer = byte_tokenizer() if "roberta" in family else wordpiece_tokenizer()
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 40}
    sizes |= {"hidden_dim" if family == "distilbert" else "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=tokenizer.pad_token_id, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_tiny_starter(file, encoder):
    """A starter that changes the encoder a little, and whose head finds the word that an aspect is named by."""
    torch.manual_seed(0)
    head = NameHead(32)
    head.log_gains.data.fill_(1)
    head.biases.data.fill_(-4)
    tensors = {
        "encoder.layer.0.output.dense.up": torch.randn(32, 2) / 100,
        "encoder.layer.0.output.dense.down": torch.randn(2, 64) / 100,
        "tokens.ids": torch.tensor([5, 6]),
        "tokens.codes": torch.randn(2, 2),
        "tokens.basis": torch.randn(2, 32),
    }
    save_starter(file, str(encoder), {"khabar": 5}, tensors | head.state_dict(prefix="heads.2."))
    return file
