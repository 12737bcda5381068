"""`hf-absa evaluate`."""

from hf_absa_cli.options import DATA_HELP, MODEL_HELP, SPLITS, Commands, add_command
from hf_absa_cli.printing import score_table


def add(commands: Commands) -> None:
    evaluate = add_command(commands, "evaluate", "evaluate", "score a model on labelled texts that it has not seen")
    evaluate.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    evaluate.add_argument("data", metavar="DATA", help=DATA_HELP)
    evaluate.add_argument("--split", choices=SPLITS, help="score this split whole, seen texts too")
    evaluate.add_argument("--json", action="store_true", help="print every figure, as JSON")
    evaluate.set_defaults(show=score_table)
