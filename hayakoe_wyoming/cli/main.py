"""Parses the command line, and turns every failure into one line."""

import logging
import os
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from hayakoe_wyoming.backends import choice
from hayakoe_wyoming.cli import bench, dictionary, serve, speak, voices
from hayakoe_wyoming.engine.options import SPEECH_OPTIONS, Option
from hayakoe_wyoming.engine.setup import SETUP_OPTIONS
from hayakoe_wyoming.errors import HayakoeError
from hayakoe_wyoming.server.info import NAME, VERSION
from hayakoe_wyoming.settings import SERVER_OPTIONS, Settings, load_settings

_LOGGER = logging.getLogger(__name__)
_SETTING = "setting:"

Command = Callable[[Namespace, Settings], None]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{NAME}: {message}. See {self.prog} --help.\n")


def main(
    command_line: Sequence[str] | None = None,
    defaults: Mapping[str, object] | None = None,
    when_listening: Callable[[str], None] = lambda _: None,
) -> NoReturn:
    """The container's entry point has settings of its own, and needs the address that is bound."""
    given = Namespace(defaults=defaults, when_listening=when_listening)
    status = _run(_parser().parse_args(command_line, given))
    sys.stderr.flush()
    os._exit(status)  # a thread that is still loading a voice would crash an orderly exit


def _run(arguments: Namespace) -> int:
    given = vars(arguments)
    form = "%(asctime)s %(levelname)s %(message)s" if arguments.run is serve.run else "%(message)s"
    logging.basicConfig(format=form)
    flags = {k.removeprefix(_SETTING): v for k, v in given.items() if k.startswith(_SETTING)}
    try:
        settings = load_settings(given.get("config"), flags, arguments.defaults)
        logging.getLogger("hayakoe_wyoming").setLevel("DEBUG" if settings.debug else "INFO")
        if arguments.run is not serve.run and not settings.debug:  # news only in a server's log
            logging.getLogger(choice.__name__).setLevel("WARNING")
        arguments.flags = flags
        arguments.run(arguments, settings)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except Exception as error:
        _LOGGER.debug("The failure", exc_info=True)
        print(f"{NAME}: {_cause(error)}", file=sys.stderr)
        return 1
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, HayakoeError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return " ".join(f"{type(error).__name__}: {error}. --debug shows more.".split())


def _parser() -> ArgumentParser:
    parser = _Parser(prog=NAME, description="A fast local Japanese voice for Home Assistant.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    data = _data_flags()
    models = _model_flags(data)
    speech = _flags({name: o for name, o in SPEECH_OPTIONS.items() if name != "voice"}, models)
    serving = _flags({name: o for name, o in SERVER_OPTIONS.items() if name != "debug"}, speech)

    _command(commands, "serve", serve.run, serving)
    say = _command(commands, "say", speak.say, speech)
    say.add_argument("text", nargs="?", help="default: standard input")
    say.add_argument("-o", "--output", required=True, metavar="OUT.wav", help="- for stdout")
    read = _command(commands, "read", speak.read, data)
    read.add_argument("text", nargs="?", help="default: standard input")
    read.add_argument("--accent", action="store_true", help="show accent phrases and pitch")

    listing = _command(commands, "voices", voices.show, models)
    listing.add_argument("--json", action="store_true", help="print JSON")
    actions = listing.add_subparsers(metavar="ACTION")
    _command(actions, "add", voices.add, models).add_argument("what", metavar="NAME|SOURCE|FILE")
    _command(actions, "remove", voices.remove, models).add_argument("name")
    _command(commands, "download", voices.download, models)

    actions = _command(commands, "dictionary", dictionary.show, data).add_subparsers(
        metavar="ACTION"
    )
    word = _command(actions, "add", dictionary.add, data)
    word.add_argument("surface")
    word.add_argument("reading", help="katakana or hiragana")
    word.add_argument("--accent", type=int, help="the pitch falls after this mora; 0 is flat")
    _command(actions, "remove", dictionary.remove, data).add_argument("surface")
    _command(actions, "import", dictionary.import_export, data).add_argument("file", type=Path)
    _command(actions, "export", dictionary.export, data)
    _command(commands, "bench", bench.run, speech)
    return parser


def _command(group: Any, name: str, run: Command, flags: ArgumentParser) -> ArgumentParser:
    summary = run.__doc__
    command: ArgumentParser = group.add_parser(
        name, parents=[flags], help=summary, description=summary
    )
    command.set_defaults(run=run)
    return command


def _data_flags() -> ArgumentParser:
    data_dir = Option(str, None, "for voices and the dictionary")
    flags = _flags({"data_dir": data_dir, "debug": SERVER_OPTIONS["debug"]})
    flags.add_argument("--config", type=Path, metavar="FILE", help="settings, in YAML or JSON")
    return flags


def _model_flags(data: ArgumentParser) -> ArgumentParser:
    flags = _flags(SETUP_OPTIONS, data)
    for flag, metavar, purpose in (
        ("voice", "NAME", "a voice, VOICE:STYLE or a preset; repeatable, the first is the default"),
        ("voices-dir", "DIR", "a further folder of your own voices; repeatable"),
    ):
        dest = _SETTING + flag
        flags.add_argument(f"--{flag}", action="append", dest=dest, metavar=metavar, help=purpose)
    return flags


def _flags(options: Mapping[str, Option], *parents: ArgumentParser) -> ArgumentParser:
    """A flag that is not given leaves the settings file's value in place."""
    flags = ArgumentParser(add_help=False, parents=parents, argument_default=SUPPRESS)
    for name, option in options.items():
        default = "" if option.default is None else f" (default: {option.default})"
        form: dict[str, Any] = {"action": BooleanOptionalAction}
        if option.kind is not bool:
            form = {"metavar": name.rpartition("_")[2].upper() if option.kind is str else "N"}
        flag = f"--{name.replace('_', '-')}"
        flags.add_argument(flag, dest=_SETTING + name, help=option.help + default, **form)
    return flags
