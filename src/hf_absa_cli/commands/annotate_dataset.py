"""`hf-absa data annotate`."""

from hf_absa_cli.options import Commands, add_aspects, add_command, add_data


def add(commands: Commands) -> None:
    annotate = add_command(commands, "annotate", "annotate_dataset", "have a large language model label the comments")
    annotate.epilog = "A server's key is read from the environment variable OPENAI_API_KEY."
    add_data(annotate)
    add_aspects(annotate, "the aspects to label", required=True)
    annotate.add_argument("--llm", metavar="NAME", required=True, help="the model, as the server names it")
    annotate.add_argument(
        "--llm-url",
        metavar="URL",
        required=True,
        help="the OpenAI-compatible server that the comments are sent to, such as http://localhost:11434/v1",
    )
    annotate.add_argument("--output", metavar="FILE", required=True, help="csv, xlsx, jsonl or parquet")
    annotate.add_argument("--overwrite", action="store_true", help="replace the output, but for a person's labels")
    annotate.add_argument("--limit", type=int, metavar="N", help="label only N comments, drawn at random")
    annotate.add_argument("--concurrency", type=int, metavar="N", help="requests open at once (default: 4)")
