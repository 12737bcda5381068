"""`hf-absa serve`."""

from hf_absa_cli.options import MODEL_HELP, Commands, add_command


def add(commands: Commands) -> None:
    serve = add_command(commands, "serve", "serve", "answer requests over HTTP", reads=False)
    serve.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    serve.add_argument("--host", help="the address to listen on (default: 127.0.0.1, this machine only)")
    serve.add_argument("--port", metavar="N", type=int, help="the port, or 0 for any free one (default: 8000)")
    serve.add_argument(
        "--api-key", metavar="KEY", help="require 'Authorization: Bearer KEY' (default: $HF_ABSA_API_KEY, or no key)"
    )
