"""The command ``eigenmetric``. Each verb imports what it needs, so that ``--help`` answers at once."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from eigenmetric import __version__
from eigenmetric.errors import InputError


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    cut = words.index("--") if "--" in words and words[0] == "run" else len(words)
    arguments = _parser().parse_args(words[:cut])
    arguments.snakemake = words[cut + 1 :]
    # Figures go to files. A backend that Jupyter has set may not exist in this environment.
    os.environ.pop("MPLBACKEND", None)
    try:
        return arguments.verb(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"eigenmetric: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("eigenmetric: interrupted.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="eigenmetric",
        description="Metric learning on SPD matrices, from raw data to a report.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"eigenmetric {__version__}")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    data_dir = (
        "folder that holds the public data sets, each as <dataset>/ or <dataset>.tar.xz, .tar.gz or .zip "
        "(default: $EIGENMETRIC_DATA)"
    )

    run = verbs.add_parser(
        "run",
        help="run experiments and write the report",
        description="Run experiments and write the report. Only what has changed runs again.",
        epilog="Arguments after -- go to Snakemake: `-- -n` shows what would run and why, "
        "and `-- --cores 4` limits the cores.",
        allow_abbrev=False,
    )
    run.set_defaults(verb=_run)
    add = run.add_argument
    add(
        "config",
        nargs="?",
        default="demo",
        metavar="CONFIG",
        help="demo (default), paper, full, bci or a YAML file",
    )
    add(
        "--data",
        action="append",
        metavar="FILE",
        help="your own data: a sample sheet (a table with a row for each sample), .npz, .mat, a recording, a "
        "BIDS folder or moabb:NAME. Repeat the option to compare the methods on several data sets",
    )
    add("--data-dir", metavar="DIR", help=data_dir)
    add("--out", metavar="DIR", help="folder for the results, the cache and the logs (default: results)")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override one config key, as in comparison.permutations=200; can be repeated",
    )
    add("--offline", action="store_true", help="never download (default: $EIGENMETRIC_OFFLINE)")
    add(
        "--profile",
        metavar="NAME",
        help="run on a cluster (slurm, pbs, sge or lsf), or with a Snakemake profile of your own",
    )

    inspect = verbs.add_parser("inspect", help="show what a run would read and leave out, without running it")
    inspect.set_defaults(verb=_inspect)
    inspect.add_argument(
        "file",
        metavar="FILE",
        help="anything that run --data accepts, the file of a single sample, or a YAML config",
    )
    inspect.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override one config key; can be repeated",
    )

    predict = verbs.add_parser(
        "predict", help="predict the labels of new samples with a saved model, and print them as CSV"
    )
    predict.set_defaults(verb=_predict)
    predict.add_argument(
        "model", metavar="MODEL", help="the model.npz of a run, or a file written by eigenmetric.save"
    )
    predict.add_argument(
        "data",
        metavar="DATA",
        help="the new samples, in any format that run --data accepts; labels are not needed",
    )
    predict.add_argument("--proba", action="store_true", help="add each class's probability")
    predict.add_argument(
        "--neighbours", type=int, metavar="K", help="add the K nearest training samples, with their distances"
    )

    adapt = verbs.add_parser("adapt", help="adapt a saved model to one new subject, session or site")
    adapt.set_defaults(verb=_adapt)
    adapt.add_argument("model", metavar="MODEL", help="the model.npz of a run, or a saved AdaptiveClassifier")
    adapt.add_argument(
        "batch",
        metavar="BATCH",
        help="samples from the new subject, session or site; all, some or none may have labels",
    )
    adapt.add_argument("--out", required=True, metavar="NEW.npz", help="where to save the adapted model")
    adapt.add_argument(
        "--balanced",
        action="store_true",
        help="assume that BATCH has about the same class proportions as the training data",
    )
    for verb in predict, adapt:
        verb.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="reading.KEY=VALUE",
            help="override a reading setting that was saved with the model; can be repeated",
        )

    clean = verbs.add_parser("clean", help="delete cached files that the current results do not need")
    clean.set_defaults(verb=_clean)
    clean.add_argument("--out", default="results", metavar="DIR", help="the run's folder (default: results)")
    clean.add_argument(
        "--all",
        action="store_true",
        help="also delete the cached files behind the current results; the results themselves are kept",
    )
    clean.add_argument("--dry-run", action="store_true", help="list the files, and delete nothing")

    data = verbs.add_parser("data", help="show which data sets are present, and how to get the rest")
    data.set_defaults(verb=_data)
    data.add_argument("--data-dir", metavar="DIR", default=os.environ.get("EIGENMETRIC_DATA"), help=data_dir)
    return parser


def _run(arguments: argparse.Namespace) -> int:
    if sys.platform == "win32":
        raise InputError(
            "run needs Linux or macOS. On Windows, run it in WSL. The Python package, inspect, predict and "
            "adapt work on Windows without WSL."
        )
    from eigenmetric.workflow.launch import launch

    flags = {name: getattr(arguments, name) for name in ("data", "data_dir", "out", "offline")}
    if len(arguments.data or []) == 1:
        (flags["data"],) = arguments.data
    for name, value in flags.items():
        if "" in (value if isinstance(value, list) else [value]):
            raise InputError(f"--{name.replace('_', '-')} is empty. Give it a path, or leave it out.")
    given = {name: value for name, value in flags.items() if value}
    return launch(arguments.config, arguments.set, given, arguments.profile, arguments.snakemake)


def _inspect(arguments: argparse.Namespace) -> int:
    from eigenmetric.io.inspection import inspect
    from eigenmetric.io.moabb_settings import moabb_name
    from eigenmetric.workflow.config.resolve import anchored, resolve
    from eigenmetric.workflow.config.yaml_files import read_assignment, read_file

    file = Path(arguments.file)
    is_config = file.suffix.lower() in (".yaml", ".yml")
    first = (
        anchored(read_file(file), file.parent) if is_config else anchored({"data": arguments.file}, Path())
    )
    config = resolve([first, *(anchored(read_assignment(one), Path()) for one in arguments.set)])
    if not (studies := config.own_studies):
        raise InputError(f"{file} has no key data. Add it, or inspect the data's own file.")
    texts = []
    for name, study in studies.items():
        found = (
            "MOABB reads it during the run.\n"
            if moabb_name(study.data)
            else inspect(study.data, study.reading, study.descriptor)
        )
        texts.append(f"== {name} ==\n{found}" if config.studies else found)
    text = "\n".join(texts)
    sys.stdout.write(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    return 0


def _predict(arguments: argparse.Namespace) -> int:
    from eigenmetric.model.predict import predict

    if arguments.neighbours is not None and arguments.neighbours < 1:
        raise InputError(f"--neighbours is {arguments.neighbours}. Give 1 or more, or leave it out.")
    paths = Path(arguments.model), Path(arguments.data)
    sys.stdout.write(predict(*paths, arguments.proba, arguments.neighbours or 0, _reading(arguments.set)))
    return 0


def _adapt(arguments: argparse.Namespace) -> int:
    from eigenmetric.model.adapt import adapt

    model, batch, out = map(Path, (arguments.model, arguments.batch, arguments.out))
    print(adapt(model, batch, out, arguments.balanced, _reading(arguments.set)))
    return 0


def _reading(assignments: list[str]) -> dict[str, Any]:
    from eigenmetric.workflow.config.yaml_files import read_assignment, with_exponents

    settings: dict[str, Any] = {}
    for assignment in assignments:
        changes = with_exponents(read_assignment(assignment)).get("reading")
        if not isinstance(changes, dict):
            raise InputError(
                f"--set {assignment}: only the reading settings of a saved model can be changed. Write "
                "reading.KEY=VALUE."
            )
        for key, value in changes.items():
            are_mappings = isinstance(value, dict) and isinstance(settings.get(key), dict)
            settings[key] = settings[key] | value if are_mappings else value
    return settings


def _clean(arguments: argparse.Namespace) -> int:
    from eigenmetric.workflow.cache.clean import clean
    from eigenmetric.workflow.config.resolve import home_expanded

    print(clean(home_expanded(arguments.out), arguments.all, arguments.dry_run))
    return 0


def _data(arguments: argparse.Namespace) -> int:
    from eigenmetric.datasets.status import describe
    from eigenmetric.workflow.config.resolve import home_expanded

    print(describe(home_expanded(arguments.data_dir) if arguments.data_dir else None))
    return 0
