"""`hf-absa data translate`."""

from hf_absa_cli.options import DATA_HELP, Commands, add_command


def add(commands: Commands) -> None:
    translate = add_command(commands, "translate", "translate_dataset", "put the texts into English")
    translate.add_argument("data", metavar="DATA", help=DATA_HELP)
    translate.add_argument("--output", metavar="PATH", required=True, help="a new folder, or a file")
    translate.add_argument("--translator", metavar="NAME", help="a Marian, M2M100, NLLB, mBART or T5 model")
    translate.add_argument("--source-language", metavar="CODE", help="such as bn or ha")
    translate.add_argument("--batch-size", type=int, metavar="N", help="sentences translated at once")
