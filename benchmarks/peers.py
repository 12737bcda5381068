"""What users would build from stock parts. Nothing here imports hf_absa: the peers have their own environment.

Each `load_` function returns one that maps texts to a probability for each `aspect:polarity`.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

LABSE = "sentence-transformers/LaBSE"
SETFIT_STEPS = 10
BATCH_SIZE = 32


def training_data(work):
    data = json.loads((work / "data.json").read_text("utf-8"))
    return data["train_texts"], np.array(data["train_targets"])


def prepare_stock(work):
    """Frozen word vectors and bf16 only shorten the wait: what is timed is the saved fp32 model."""
    import torch
    import transformers

    texts, targets = training_data(work)
    tokenizer = transformers.AutoTokenizer.from_pretrained(LABSE)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        LABSE, num_labels=targets.shape[1], problem_type="multi_label_classification"
    )
    model.get_input_embeddings().requires_grad_(False)
    model.classifier.bias.data = torch.tensor(targets.mean(0)).float().logit(1e-3)
    rows = [{**tokenizer(text), "labels": target.tolist()} for text, target in zip(texts, targets, strict=True)]
    arguments = transformers.TrainingArguments(
        work / "stock",
        per_device_train_batch_size=16,
        learning_rate=1e-4,
        warmup_steps=20,
        save_strategy="no",
        use_cpu=True,
        bf16=bool(torch.cpu.get_capabilities().get("avx512_bf16")),
        train_sampling_strategy="group_by_length",
    )
    trainer = transformers.Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


def load_stock(work, batch_size):
    from transformers import pipeline

    stock = pipeline("text-classification", model=str(work / "stock"), top_k=None, device="cpu")
    labels = stock.model.config.label2id

    def run(texts):
        results = stock(texts, batch_size=batch_size, truncation=True)
        return [[one["score"] for one in sorted(found, key=lambda one: labels[one["label"]])] for found in results]

    return run


def prepare_onnx(work):
    from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

    SentenceTransformer(LABSE, backend="onnx").save_pretrained(str(work / "onnx"))
    export_dynamic_quantized_onnx_model(
        SentenceTransformer(str(work / "onnx"), backend="onnx"), "avx512_vnni", str(work / "onnx"), file_suffix="int8"
    )
    texts, targets = training_data(work)
    vectors = _onnx_encoder(work).encode(texts, batch_size=BATCH_SIZE)
    head = [LogisticRegression(C=10, max_iter=1000).fit(vectors, column) for column in targets.T]
    np.savez(work / "onnx/head.npz", weight=[one.coef_[0] for one in head], bias=[one.intercept_[0] for one in head])


def _onnx_encoder(work):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(work / "onnx"), backend="onnx", model_kwargs={"file_name": "onnx/model_int8.onnx"})


def load_onnx(work):
    encoder, head = _onnx_encoder(work), dict(np.load(work / "onnx/head.npz"))
    return lambda texts: (
        1 / (1 + np.exp(-encoder.encode(texts, batch_size=BATCH_SIZE) @ head["weight"].T - head["bias"]))
    )


def prepare_setfit(work):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    texts, targets = training_data(work)
    model = SetFitModel.from_pretrained(LABSE, multi_target_strategy="one-vs-rest", head_params={"C": 10})
    arguments = TrainingArguments(
        str(work / "setfit-run"), max_steps=SETFIT_STEPS, num_iterations=1, save_strategy="no", report_to="none"
    )
    Trainer(model, arguments, Dataset.from_dict({"text": texts, "label": targets.astype(int).tolist()})).train()
    model.save_pretrained(str(work / "setfit"))


def load_setfit(work):
    from setfit import SetFitModel

    model = SetFitModel.from_pretrained(str(work / "setfit"))
    return lambda texts: model.predict_proba(texts, batch_size=BATCH_SIZE, as_numpy=True)


def prepare_baseline(work):
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts, targets = training_data(work)
    pairs = targets.reshape(len(texts), *json.loads((work / "data.json").read_text("utf-8"))["grid"])
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    features = vectorizer.fit_transform(texts)
    rows, _, polarities = pairs.nonzero()
    problems = [*((features, column) for column in pairs.max(2).T), (features[rows], polarities)]
    fitted = [LogisticRegression(C=10, max_iter=1000).fit(*problem) for problem in problems]
    (work / "baseline").mkdir()
    (work / "baseline/model.pickle").write_bytes(pickle.dumps((vectorizer, fitted)))


def load_baseline(work):
    vectorizer, (*aspects, polarity) = pickle.loads((work / "baseline/model.pickle").read_bytes())

    def run(texts):
        features = vectorizer.transform(texts)
        presence = np.column_stack([one.predict_proba(features)[:, 1] for one in aspects])
        return (presence[:, :, None] * polarity.predict_proba(features)[:, None]).reshape(len(texts), -1)

    return run


if __name__ == "__main__":
    globals()[f"prepare_{sys.argv[1]}"](Path(sys.argv[2]))
