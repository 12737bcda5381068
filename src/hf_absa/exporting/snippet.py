"""Runs an exported model in the current folder with only onnxruntime and tokenizers."""

SNIPPET = """\
import json

import onnxruntime
from tokenizers import Tokenizer

with open("config.json", encoding="utf-8") as file:
    config = json.load(file)
tokenizer = Tokenizer.from_file("tokenizer.json")
tokenizer.enable_truncation(config["max_length"])  # the graph reads one segment
session = onnxruntime.InferenceSession("model.onnx")

ids = tokenizer.encode("The food was great.").ids
scores = session.run(["probabilities"], {"input_ids": [ids], "attention_mask": [[1] * len(ids)]})[0][0]
print(config["id2label"][str(scores.argmax())], scores.max())
"""
