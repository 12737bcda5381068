"""TF-IDF and the forest as ONNX nodes. torch cannot export them: their shapes and loops depend on the data."""

import numpy as np
import onnx

from hf_absa.inference.onnx_nodes import ML_DOMAIN, Nodes
from hf_absa.models.forest import Forest
from hf_absa.models.ngrams import BASE, COVERAGE_SIZE, LAST_DIGIT, PRIME
from hf_absa.models.tfidf import Tfidf


def can_export(tfidf: Tfidf) -> bool:
    return min(tfidf.ngram_sizes) >= 2 and tfidf.weighting != "augmented"


def add_tfidf(node: Nodes, tfidf: Tfidf) -> None:
    """Compute `features`, a dense (texts, terms) matrix, and its `coverage`, from `input_ids` and `attention_mask`."""
    offsets, width, longest = tfidf.offsets.numpy(), len(tfidf.terms), max(tfidf.ngram_sizes)
    texts = node("Shape", "input_ids", end=1)
    places = node("NonZero", "attention_mask")
    rows = node("Gather", places, 0)
    tokens = node("GatherND", "input_ids", node("Transpose", places))

    # Every text's characters, end to end. Its special tokens are spaces, which keep the texts apart.
    lengths = np.diff(offsets)
    within = node("Less", np.arange(lengths.max(), dtype=np.int32), node("Gather", lengths[:, None], tokens))
    letters = node("NonZero", within)
    token, letter = node("Gather", letters, 0), node("Gather", letters, 1)
    first = node("Gather", node("Gather", offsets.astype(np.int64), tokens), token)
    characters = node("Gather", tfidf.characters.numpy(), node("Add", first, letter))
    characters = node("Pad", node("Cast", characters, to=onnx.TensorProto.INT64), [0, longest])
    letter_rows = node("Gather", rows, token)
    row_starts = node("Mul", letter_rows, width)

    def shifted(places: int) -> str:
        return node("Slice", characters, [places], [places - longest])

    # An n-gram that spans two words is in no vocabulary, so it needs no mask.
    hashes: str | int = 1
    found = {}
    for size in range(1, longest + 1):
        hashes = node("Mod", node("Add", node("Mul", hashes, BASE), shifted(size - 1)), PRIME)
        if size in tfidf.ngram_sizes:
            found[size] = hashes
    columns = node(
        "LabelEncoder",
        node("Concat", *found.values(), axis=0),
        domain=ML_DOMAIN,
        keys_int64s=tfidf.terms.tolist(),
        values_int64s=range(width),
        default_int64=-1,
    )
    known = node("GreaterOrEqual", columns, 0)

    coverage = node("ConstantOfShape", node("Concat", texts, [2], axis=0))
    if COVERAGE_SIZE in found:
        is_judged = node("Greater", node("Min", shifted(1), shifted(2)), LAST_DIGIT)
        is_known = node("Gather", node("Reshape", known, [len(found), -1]), list(found).index(COVERAGE_SIZE))
        flags = [node("Unsqueeze", one, [1]) for one in (node("And", is_judged, is_known), is_judged)]
        counts = node("Cast", node("Concat", *flags, axis=1), to=onnx.TensorProto.FLOAT)
        by_row = node("Expand", node("Unsqueeze", letter_rows, [1]), [1, 2])
        coverage = node("ScatterElements", coverage, by_row, counts, reduction="add")
    node("Mul", coverage, [1.0, tfidf.least_coverage], output="coverage")

    columns = node("Compress", columns, known)
    cells = node("Add", node("Compress", node("Concat", *[row_starts] * len(found), axis=0), known), columns)

    zeros = node("ConstantOfShape", node("Mul", texts, width))
    ones = node("Expand", np.float32(1), node("Shape", cells))
    frequency = node("Gather", node("ScatterElements", zeros, cells, ones, reduction="add"), cells)
    if tfidf.weighting != "raw":
        frequency = node("Add", node("Log", frequency), np.float32(1))
    values = node("Mul", frequency, node("Gather", tfidf.idf.numpy(), columns))
    matrix = node("Reshape", node("ScatterElements", zeros, cells, values), [-1, width])
    if tfidf.norm_power:
        squares = node("Max", node("ReduceSumSquare", matrix, [1]), np.float32(1e-12))
        matrix = node("Div", matrix, node("Pow", squares, np.float32(tfidf.norm_power / 2)))
    node("Identity", matrix, output="features")


def add_forest(node: Nodes, forest: Forest) -> None:
    """Compute `votes`, (texts, forests, classes), from `features`."""
    (forests, trees), classes = forest.roots.shape, forest.probabilities.shape[1]
    roots, feature = forest.roots.flatten().numpy(), forest.feature.numpy()
    is_leaf, everyone = feature < 0, np.arange(len(feature))
    tree = np.searchsorted(roots, everyone, side="right") - 1
    number = everyone - roots[tree]
    children = np.where(is_leaf[:, None], 0, forest.children.numpy() - roots[tree, None])
    leaf, class_ = np.nonzero(forest.probabilities.numpy() * is_leaf[:, None])
    votes = node(
        "TreeEnsembleRegressor",
        "features",
        domain=ML_DOMAIN,
        n_targets=forests * classes,
        nodes_treeids=tree.tolist(),
        nodes_nodeids=number.tolist(),
        nodes_featureids=feature.clip(0).tolist(),
        nodes_values=forest.threshold.tolist(),
        nodes_modes=np.where(is_leaf, "LEAF", "BRANCH_LEQ").tolist(),
        nodes_truenodeids=children[:, 0].tolist(),
        nodes_falsenodeids=children[:, 1].tolist(),
        target_treeids=tree[leaf].tolist(),
        target_nodeids=number[leaf].tolist(),
        target_ids=(tree[leaf] // trees * classes + class_).tolist(),
        target_weights=(forest.probabilities.numpy()[leaf, class_] / trees).tolist(),
    )
    node("Reshape", votes, [-1, forests, classes], output="votes")
