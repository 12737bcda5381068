"""How to run an exported model, named MODEL, with only numpy, onnxruntime and tokenizers."""

SNIPPET = """\
import sys
from pathlib import Path

from huggingface_hub import snapshot_download  # it comes with tokenizers

folder = MODEL if Path(MODEL).is_dir() else snapshot_download(MODEL)
sys.path.insert(0, folder)
from predictor import Predictor

print(Predictor(folder)("The food was great."))
"""
