import hashlib
import io
import json
import os
import shutil
import signal
import sqlite3
import string
from contextlib import closing

import pytest
import sentencepiece
import torch
import transformers
from huggingface_hub import DatasetCard
from toys import toy_rows, write_csv

import hf_absa
from hf_absa.commands.translate_dataset import translate_dataset
from hf_absa.data.dataset_loading import provenance_of
from hf_absa.data.provenance import Provenance
from hf_absa.errors import AbsaError
from hf_absa.generation import translator as translator_module
from hf_absa.generation.cache import Generated, open_cache
from hf_absa.generation.translator import Translator
from hf_absa.tables.readers import read_table
from hf_absa.tables.writers import records

LETTERS = [*"▁.:!।", *string.ascii_letters, *map(chr, range(0x985, 0x9CE))]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def make_tokenizer(family, folder):
    scored = [(token, -1.0) for token in LETTERS]
    vocabulary = {token: index for index, token in enumerate(SPECIAL + LETTERS)}
    if family.startswith("t5"):
        tokens = ["<pad>", "</s>", "<unk>", *(["<2en>"] if family == "t5-tagged" else [])]
        return transformers.T5Tokenizer([(token, 0.0) for token in tokens] + scored, extra_ids=0)
    if family == "nllb":
        return transformers.NllbTokenizer(vocabulary, [])
    if family.startswith("mbart"):
        codes = transformers.models.mbart50.tokenization_mbart50.FAIRSEQ_LANGUAGE_CODES
        kind = transformers.MBart50Tokenizer if family == "mbart50" else transformers.MBartTokenizer
        return kind([(token, 0.0) for token in SPECIAL] + scored + [(code, 0.0) for code in [*codes, "<mask>"]])
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(LETTERS[1:]), model_writer=model, model_type="char", minloglevel=2
    )
    pieces, words = folder / "pieces", folder / "words"
    pieces.write_bytes(model.getvalue())
    words.write_text(json.dumps(vocabulary | ({">>eng<<": len(vocabulary)} if family == "marian-tagged" else {})))
    if family == "m2m100":
        return transformers.M2M100Tokenizer(str(words), str(pieces))
    target = {"marian": "en", "marian-tagged": "mul", "marian-german": "de"}[family]
    with pytest.warns(UserWarning, match="sacremoses"):
        return transformers.MarianTokenizer(str(pieces), str(pieces), str(words), target_lang=target)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Return the folder of a random translator of a family."""
    root = tmp_path_factory.mktemp("translators")

    def save(family):
        if (folder := root / family).exists():
            return folder
        tokenizer = make_tokenizer(family, root)
        values = {"vocab_size": 400, "pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
        values |= {"d_model": 8, "decoder_start_token_id": tokenizer.pad_token_id}
        if family.startswith("t5"):
            tasks = {"translation_fr_to_en": {"prefix": "anglais: "}} if family == "t5" else None
            config = transformers.T5Config(d_ff=8, d_kv=4, num_layers=1, num_heads=1, **values)
            config.task_specific_params = tasks
        else:
            for side in ("encoder", "decoder"):
                values |= {f"{side}_layers": 1, f"{side}_attention_heads": 1, f"{side}_ffn_dim": 8}
            kind = {"mar": "marian", "mba": "mbart"}.get(family[:3], "m2m_100")
            config = transformers.AutoConfig.for_model(kind, max_position_embeddings=192, **values)
        torch.manual_seed(0)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
        # Random weights would say nothing, or only special tokens. This says "x" without end.
        model.generation_config.sequence_bias = [[[tokenizer.convert_tokens_to_ids("x")], 100.0]]
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save


class Dictionary:
    """Stands in for generation, so that a test knows each translation: capitals, unless `entries` says otherwise."""

    def __init__(self):
        self.batches, self.entries, self.before_batch = [], {}, lambda: None

    def __call__(self, pieces):
        self.before_batch()
        self.batches.append(list(pieces))
        texts = [self.entries.get(piece, piece.upper()) for piece in pieces]
        return [Generated(text, bool(text)) for text in texts]

    @property
    def asked(self):
        return [piece for batch in self.batches for piece in batch]


@pytest.fixture
def dictionary(monkeypatch):
    monkeypatch.setattr(Translator, "__call__", stand_in := Dictionary())
    return stand_in


@pytest.fixture
def run(tiny, tmp_path):
    def translate(data, name="out.jsonl", **options):
        options = {"translator": tiny("m2m100"), "source_language": "bn"} | options
        return translate_dataset(data, tmp_path / name, **options)

    return translate


def read(path):
    return list(records(read_table(path)))


def texts(path):
    return [row["text"] for row in read(path)]


@pytest.mark.parametrize(
    ("family", "language", "sent", "opening"),
    [
        ("m2m100", "bn", "__bn__▁ab</s>", "<pad>__en__x"),
        ("m2m100", "hau_Latn", "__ha__▁ab</s>", "<pad>__en__x"),
        ("nllb", "ha", "hau_Latn▁ab</s>", "<pad>eng_Latnx"),
        ("nllb", "wol_Latn", "wol_Latn▁ab</s>", "<pad>eng_Latnx"),
        ("mbart50", "ben_Beng", "bn_IN▁ab</s>", "<pad>en_XXx"),
        ("mbart", "hi", "▁ab</s>hi_IN", "en_XXx"),
        ("marian", None, "▁ab</s>", "<pad>x"),
        ("marian-tagged", None, ">>eng<<▁ab</s>", "<pad>x"),
        ("t5", "bn-BD", "▁translate▁Bengali▁to▁English:▁ab</s>", "<pad>x"),
        ("t5", "fr", "▁anglais:▁ab</s>", "<pad>x"),
        ("t5-tagged", None, "▁<2en>▁ab</s>", "<pad>x"),
        ("t5-one-pair", None, "▁ab</s>", "<pad>x"),
    ],
)
def test_each_family_is_asked_for_english(family, language, sent, opening, tiny, run, monkeypatch, caplog):
    generate, seen = transformers.GenerationMixin.generate, []

    def spy(model, **options):
        seen.extend([options["input_ids"][0], (output := generate(model, **options))[0]])
        return output

    monkeypatch.setattr(transformers.GenerationMixin, "generate", spy)
    (english,) = texts(run(["ab"], translator=tiny(family), source_language=language))
    tokenizer = Translator(str(tiny(family)), language).tokenizer
    given, generated = ("".join(tokenizer.convert_ids_to_tokens(ids.tolist())) for ids in seen)
    assert given == sent
    assert generated.startswith(opening)
    assert set(english) == {"x"}
    assert "1 of 1 texts may be incomplete" in caplog.text


def test_a_translation_that_ends_by_itself_is_whole(tiny):
    translator = Translator(str(tiny("m2m100")), "bn")
    x, end = translator.tokenizer.convert_tokens_to_ids(["x", "</s>"])
    translator._model.generation_config.sequence_bias.append([[x, x, end], 200.0])
    assert translator(["ab", "abc abc"]) == [Generated("xx", True)] * 2


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl", ".parquet"])
def test_a_file_keeps_its_rows_and_columns(suffix, run, dictionary, tmp_path):
    rows = [("a", "dadi", "k"), ("b", "", "l"), ("c", "😡 10", "m"), ("d", "dadi", "n"), ("e", "nan", "o")]
    source = write_csv(tmp_path / "in.csv", rows, ("id", "Comment", "original_text"))
    output = run(source, f"out{suffix}")
    written = read(output)
    assert list(written[0]) == ["id", "Comment", "original_text", "original_text_2"]
    assert [tuple(cell or "" for cell in row.values()) for row in written] == [
        (key, text.upper(), own, text) for key, text, own in rows
    ]
    assert read_table(output).text_position == 1
    assert dictionary.asked == ["dadi", "nan"]


def test_unlabelled_splits_go_to_a_folder(run, dictionary):
    folder = run({"train": ["aa", "bb", "aa"], "test": ["cc"]}, "out")
    assert (texts(folder / "train.parquet"), texts(folder / "test.parquet")) == (["AA", "BB", "AA"], ["CC"])
    assert texts(run(iter(["dd"]), "unsplit") / "train.parquet") == ["DD"]


def test_labelled_data_keeps_its_splits_labels_and_credit(run, dictionary, tiny):
    original = hf_absa.load_dataset(
        [dict(zip(("text", "aspect", "polarity"), row, strict=True)) for row in toy_rows(60)]
    )
    credit = {"labels": "Labelled by Amina", "citation": "Amina 2020"}
    original.provenance = Provenance("toy", ("ha",), "mit", hub_id="someone/toy", **credit)
    # Splitting after translation would deal these texts differently.
    dictionary.entries = {row["text"]: f"en {row['text']}" for rows in original.values() for row in rows}
    folder = run(original, "out", source_language=None)
    assert {name: list(rows) for name, rows in hf_absa.load_dataset(folder).items()} == {
        name: [row | {"text": f"en {row['text']}"} for row in rows] for name, rows in original.items()
    }
    assert provenance_of(folder) == Provenance("toy in English", ("en",), "mit", translator="m2m100", **credit)
    card = DatasetCard.load(folder / "README.md")
    assert card.data.license == "mit"
    assert all(fact in card.text for fact in ("m2m100", *credit.values()))
    assert str(tiny("m2m100").parent) not in card.content


def test_texts_that_become_the_same_or_nothing(run, dictionary, caplog):
    def rows(**aspects):
        return [{"text": text, "aspect": aspect} for text, aspect in aspects.items()]

    data = {
        "train": rows(a="food", b="price", c="food", d="food"),
        "validation": rows(e="food"),
        "test": rows(f="food"),
    }
    dictionary.entries = {"a": "same", "b": "same", "c": "F", "d": ""}
    folder = run(data, "out")
    (merged,) = read(folder / "train.parquet")
    assert (merged["text"], [one["aspect"] for one in merged["aspects"]]) == ("same", ["food", "price"])
    assert texts(folder / "test.parquet") == ["F"]
    assert "2 texts have the same English" in caplog.text
    assert "1 of 6 texts translated to nothing. The first is in the train split: 'd'" in caplog.text

    dictionary.entries = dict.fromkeys("abcdef", "same")
    with pytest.raises(AbsaError, match="nothing to train on"):
        run(data, "other", source_language="ha")
    dictionary.entries = {"g": ""}
    with pytest.raises(AbsaError, match="every text to nothing"):
        run(["g"])


def test_long_texts_lose_no_word(run, dictionary):
    endless = " ".join(first + second for first in "abcdefgh" for second in string.ascii_lowercase)
    english = texts(run(["Dr. Ali paid 2.5 naira. ভাত।দাম\nkyau", endless, "z" * 200], batch_size=4))
    assert {"Dr. Ali paid 2.5 naira.", "ভাত।", "দাম", "kyau"} < set(dictionary.asked)
    assert english[:2] == ["DR. ALI PAID 2.5 NAIRA. ভাত। দাম KYAU", endless.upper()]
    assert english[2].replace(" ", "") == "Z" * 200
    assert max(map(len, dictionary.asked)) <= 64
    assert max(map(len, dictionary.batches)) == 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_goes_on_from_its_last_batch(stop, run, dictionary, tiny, tmp_path):
    words = ["a", "bbbb", "cc", "ddddd", "eee", "ffffff"]
    tiny("m2m100")
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            dictionary.before_batch = lambda: len(dictionary.batches) == 2 and signal.raise_signal(signal.Signals[stop])
            run(words, batch_size=2)
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert not (tmp_path / "out.jsonl").exists()
    assert texts(run(words, batch_size=2)) == [word.upper() for word in words]
    assert dictionary.batches == [["cc", "a"]]


def test_the_cache_is_kept_for_one_model_and_language(run, dictionary, tiny, tmp_path):
    model = shutil.copytree(tiny("m2m100"), tmp_path / "model")

    def is_translated(language):
        dictionary.batches.clear()
        assert texts(run(["ab"], translator=model, source_language=language, overwrite=True)) == ["AB"]
        return bool(dictionary.batches)

    assert [is_translated(language) for language in ("bn", "bn", "ben_Beng", "ha")] == [True, False, False, True]
    (model / "model.safetensors").write_bytes(b"trained further")
    assert is_translated("bn")


def test_unreadable_texts_are_never_sent(run, dictionary, tmp_path, caplog):
    with pytest.raises(AbsaError, match="cannot read 2 of the 3 texts"):
        run(["хорошо", "плохо", "kyau"])
    source = write_csv(tmp_path / "in.csv", [["ɗan kyau"], ["плохо"], ["ভাত"]], ["text"])
    assert texts(run(source)) == ["ƊAN KYAU", None, "ভাত"]
    assert sorted(dictionary.asked) == ["ɗan kyau", "ভাত"]
    assert "in.csv, row 3: 'плохо'" in caplog.text


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("m2m100", {"source_language": None}, "Give source_language="),
        ("t5", {"source_language": None}, "Give source_language="),
        ("t5", {"source_language": "wo"}, "English name of 'wo'"),
        ("mbart50", {"source_language": "ha"}, "no language 'ha'. It has: af_ZA"),
        ("nllb", {"source_language": "ben_Latn"}, "no language 'ben_Latn'"),
        ("marian-german", {}, "into 'de', not English"),
        ("m2m100", {"translator": "nobody/nothing"}, "Cannot load the translator nobody/nothing"),
        ("m2m100", {"batch_size": 0}, "at least 1"),
        ("m2m100", {"name": "out.tsv"}, "must be a file that ends in"),
    ],
)
def test_bad_options_are_refused(family, options, message, tiny, run, tmp_path):
    with pytest.raises(AbsaError, match=message):
        run(["ab"], **{"translator": tiny(family)} | options)
    assert not list(tmp_path.iterdir())


def test_bad_files_are_refused(run, tiny, encoder, tmp_path, cache_file):
    source = write_csv(tmp_path / "in.csv", [["ab"]], ["text"])
    with pytest.raises(AbsaError, match="is the input file"):
        run(source, "in.csv")
    with pytest.raises(AbsaError, match="not an empty folder"):
        run(source, ".")
    with pytest.raises(AbsaError, match="no texts"):
        run([" "])
    with pytest.raises(AbsaError, match="not a sequence-to-sequence model"):
        run(source, translator=encoder)
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(AbsaError, match=r"already exists.*overwrite=True"):
        run(source, "mine.csv")
    assert (tmp_path / "mine.csv").read_text() == "mine"
    broken = shutil.copytree(tiny("m2m100"), tmp_path / "model")
    (broken / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(AbsaError, match="Cannot load the translator"):
        run(source, translator=broken)
    cache_file.write_bytes(b"not a database" * 100)
    with pytest.raises(AbsaError, match=r"translations\.sqlite.*safe to delete"):
        run(source)


def test_a_missing_sentencepiece_is_named(run, tiny, monkeypatch):
    def fail(*_, **__):
        raise ValueError("Unrecognized configuration class")

    folder = tiny("marian")
    monkeypatch.setattr(translator_module, "is_sentencepiece_available", lambda: False)
    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", fail)
    with pytest.raises(AbsaError, match="pip install sentencepiece"):
        run(["ab"], translator=folder)


def test_a_cache_of_version_0_2_is_still_read(cache_file):
    cache_file.parent.mkdir(parents=True)
    key = hashlib.sha256(b'[["m@1", "bn", ""], "dadi"]').digest()
    with closing(sqlite3.connect(cache_file)) as old, old:
        old.execute("CREATE TABLE english (key BLOB PRIMARY KEY, text TEXT, whole INTEGER)")
        old.execute("INSERT INTO english VALUES (?, 'tasty', 1)", [key])
    with open_cache("english", ("m@1", "bn", "")) as cache:
        assert cache.read(["dadi", "kyau"]) == {"dadi": Generated("tasty", True)}
