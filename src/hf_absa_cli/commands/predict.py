"""`hf-absa predict`."""

from hf_absa_cli.options import DATA_HELP, MODEL_HELP, SPLITS, Commands, add_command


def add(commands: Commands) -> None:
    predict = add_command(commands, "predict", "predict", "label a file or one text")
    predict.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    source = predict.add_mutually_exclusive_group(required=True)
    source.add_argument("file", metavar="FILE", nargs="?", default=None, help=DATA_HELP)
    source.add_argument("--text", help="one text")
    predict.add_argument("--output", metavar="FILE", default="-", help="csv, xlsx, jsonl or parquet (default: print)")
    predict.add_argument("--evidence", action="store_true", help="add the words that support each finding")
    predict.add_argument("--split", choices=SPLITS, help="label only this split")
