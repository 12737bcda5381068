"""How to run an exported model, named MODEL, with only onnxruntime and tokenizers."""

SNIPPET = """\
import json
from pathlib import Path

import onnxruntime
from huggingface_hub import snapshot_download  # it comes with tokenizers
from tokenizers import Tokenizer

folder = Path(MODEL if Path(MODEL).is_dir() else snapshot_download(MODEL))
config = json.loads((folder / "config.json").read_text("utf-8"))
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
tokenizer.enable_truncation(config["max_length"])  # the graph reads one segment
session = onnxruntime.InferenceSession(folder / "model.onnx")

ids = tokenizer.encode("The food was great.").ids
scores = session.run(["probabilities"], {"input_ids": [ids], "attention_mask": [[1] * len(ids)]})[0][0]
print(config["id2label"][str(scores.argmax())], scores.max())
"""
