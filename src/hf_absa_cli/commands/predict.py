"""`hf-absa predict`."""

from hf_absa_cli.options import MODEL_HELP, SPLITS, Commands, add_command, add_data


def add(commands: Commands) -> None:
    predict = add_command(commands, "predict", "predict", "label files or one text")
    predict.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    add_data(predict, "file", required=False)
    predict.add_argument("--text", help="one text, in place of DATA")
    predict.add_argument("--output", metavar="FILE", default="-", help="csv, xlsx, jsonl or parquet (default: print)")
    predict.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
    predict.add_argument("--evidence", action="store_true", help="add the words that support each finding")
    predict.add_argument("--split", choices=SPLITS, help="label only this split")
