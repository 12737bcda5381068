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
# The stock pipeline does not sort by length, so it is fastest with small batches.
BATCH_SIZE, STOCK_BATCH_SIZE = 32, 8


def training_data(work):
    """Return the texts, and their labels as (texts, aspects, polarities)."""
    data = json.loads((work / "data.json").read_text("utf-8"))
    return data["train_texts"], np.array(data["train_targets"])


def prepare_stock(work):
    """Its head is left untrained, which changes nothing about its speed."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    options = {"num_labels": training_data(work)[1][0].size, "problem_type": "multi_label_classification"}
    AutoModelForSequenceClassification.from_pretrained(LABSE, **options).save_pretrained(work / "stock")
    AutoTokenizer.from_pretrained(LABSE).save_pretrained(work / "stock")


def load_stock(work):
    from transformers import pipeline

    stock = pipeline("text-classification", model=str(work / "stock"), top_k=None, device="cpu")
    labels = stock.model.config.label2id

    def run(texts):
        results = stock(texts, batch_size=STOCK_BATCH_SIZE, truncation=True)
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
    targets = targets.reshape(len(texts), -1)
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


def prepare_baseline(work):
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts, pairs = training_data(work)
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
