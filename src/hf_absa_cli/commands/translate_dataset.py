"""`hf-absa data translate`."""

from hf_absa_cli.options import Commands, add_command, add_data


def add(commands: Commands) -> None:
    translate = add_command(commands, "translate", "translate_dataset", "put the texts into English")
    add_data(translate)
    translate.add_argument("--output", metavar="PATH", required=True, help="a new folder, or a file")
    translate.add_argument("--overwrite", action="store_true", help="replace the output file if it exists")
    translate.add_argument("--translator", metavar="NAME", help="a Marian, M2M100, NLLB, mBART or T5 model")
    translate.add_argument("--source-language", metavar="CODE", help="such as bn or ha")
    translate.add_argument("--batch-size", type=int, metavar="N", help="sentences translated at once")
