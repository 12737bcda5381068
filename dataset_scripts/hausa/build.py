"""Build hausa as a Parquet folder for `datasets.load_dataset`: python build.py OUTPUT"""

import sys
from pathlib import Path

from hf_absa_cli.main import main

if __name__ == "__main__":
    card = Path(__file__).with_name("card.md")
    sys.exit(main(["data", "export", "hausa", "--card", str(card), "--output", *sys.argv[1:]]))
