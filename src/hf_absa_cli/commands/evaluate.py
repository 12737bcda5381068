"""`hf-absa evaluate`."""

from hf_absa_cli.options import MODEL_HELP, SPLITS, Commands, add_command, add_data
from hf_absa_cli.printing import class_tables, score_table


def add(commands: Commands) -> None:
    evaluate = add_command(commands, "evaluate", "evaluate", "score a model on labelled texts that it has not seen")
    evaluate.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    add_data(evaluate)
    evaluate.add_argument("--split", choices=SPLITS, help="score this split whole, seen texts too")
    evaluate.add_argument("--json", action="store_true", help="print every figure, as JSON")
    evaluate.set_defaults(show=lambda scores: f"{score_table(scores)}\n\n{class_tables(scores)}")
