"""`hf-absa benchmark`."""

from hf_absa_cli.options import PRESETS, TASKS, Commands, Pairs, add_command, add_data, literal, literals


def add(commands: Commands) -> None:
    benchmark = add_command(commands, "benchmark", "benchmark", "compare models and baselines by cross-validation")
    add_data(benchmark, required=False)
    benchmark.add_argument("--output", metavar="DIR", required=True, help="a new folder, or an earlier run's to go on")
    benchmark.add_argument("--experiment", metavar="NAME", help="a built-in experiment, or a TOML file")
    benchmark.add_argument(
        "--model",
        dest="models",
        metavar="NAME",
        nargs="+",
        action="extend",
        help="ours, or a classical one such as svm; with --experiment, the only runs to do",
    )
    benchmark.add_argument(
        "--train-texts", type=int, metavar="N", nargs="+", help="run each model with only so many labelled texts"
    )
    benchmark.add_argument("--preset", choices=PRESETS, help="default: fast")
    benchmark.add_argument("--task", choices=TASKS, help="default: what the labels allow")
    benchmark.add_argument("--folds", type=int, metavar="N", help="default: 5; 1 is the fixed split")
    benchmark.add_argument(
        "--set", dest="settings", metavar="NAME=VALUE", action=Pairs, const=literal, help="any setting; repeatable"
    )
    benchmark.add_argument(
        "--grid", metavar="'NAME=V1 V2'", action=Pairs, const=literals, help="values to search; repeatable"
    )
    benchmark.add_argument("--grid-folds", type=int, metavar="N", help="default: 1, the validation split")
    benchmark.add_argument("--json", action="store_true", help="print every figure, as JSON")
    benchmark.set_defaults(show=lambda results: results["markdown"])
