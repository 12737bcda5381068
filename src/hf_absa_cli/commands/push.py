"""`hf-absa push`."""

from hf_absa_cli.options import Commands, add_command


def add(commands: Commands) -> None:
    push = add_command(commands, "push", "push", "upload a model to the Hugging Face Hub", reads=False)
    push.add_argument("model", metavar="MODEL", help="a saved or exported model's folder")
    push.add_argument("repository", metavar="REPO", help="OWNER/NAME")
    push.add_argument("--public", action="store_true", help="make a new repository public")
    push.add_argument("--revision", metavar="BRANCH", help="default: main")
