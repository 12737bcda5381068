"""`hf-absa export`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    export = add_command(commands, "export", "export", "write a small, fast int8 ONNX copy of a model")
    export.add_argument("model", metavar="MODEL", help="a saved model")
    export.add_argument("--output", metavar="DIR", required=True, help="a new or empty folder")
    export.add_argument("--overwrite", action="store_true", help="replace an export that is already there")
    export.add_argument("--check-on", metavar="FILE", help="texts to compare it with the model on")
