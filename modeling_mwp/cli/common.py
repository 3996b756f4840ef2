"""What the commands share: how they fail, and how they name a model."""

import io
import logging
import os
import re
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from ..data.output import printable
from ..errors import MwpError, needing_extras

LOOPBACK = "127.0.0.1"

Command = TypeVar("Command", bound=Callable[..., Any])


def model_options(command: Command) -> Command:
    revision = click.option("--revision", help="Branch, tag or commit of a Hub model.")
    model = click.option("--model", help="`small` or another bundled model, a checkpoint folder or a Hub id.")
    return model(revision(command))


reference_option = click.option("--reference", is_flag=True, help="Use the plain float32 path, not the fast one.")

# A problem or a response may start with a minus sign, and must not then be read as short options.
VERBATIM = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def refuse_stray_option(*arguments: str | None) -> None:
    for argument in arguments:
        if argument == "-h":
            click.echo(click.get_current_context().get_help())
            sys.exit(0)
        if argument is not None and re.fullmatch(r"--?[A-Za-z][\w-]*(=.*)?", argument):
            raise click.NoSuchOption(argument)


def check_text_or_file(text: str | None, source: str | None, column: str | None) -> None:
    refuse_stray_option(text)
    if (text is None) == (source is None):
        raise click.UsageError('Give either a problem in quotes, "TEXT", or --input FILE.')
    if column is not None and source is None:
        raise click.UsageError("--column goes with --input.")


def check_apart(option: str, path: str | None, output: str | None) -> None:
    if path not in (None, "-") and output is not None and Path(str(path)).resolve() == Path(output).resolve():
        raise click.UsageError(f"{option} and --output name the same file.")


def listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # the second for a name that cannot be encoded
        raise MwpError(f"port {port} cannot be used on {host} ({error}); choose another with --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits 40 ms behind its headers
    return listener


def stop_cleanly() -> None:
    """So that SIGTERM leaves no partial file behind."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record), keep="\n")


class _ClosedOutput(io.TextIOBase):
    def write(self, text: str) -> int:
        raise MwpError("cannot write to standard output: it is closed")


@contextmanager
def reporting() -> Iterator[None]:
    """Sends the package's messages to standard error, and turns a user's error into a message and exit status 2."""
    sys.stdout, sys.stderr = sys.stdout or _ClosedOutput(), sys.stderr or io.StringIO()  # None if they are closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a code page such as cp1252 has no Chinese
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    logger = logging.getLogger("modeling_mwp")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
    try:
        with needing_extras("this command"):
            yield
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MwpError, OSError) as error:
        click.echo("Error: " + printable(str(error), keep="\n"), err=True)
        sys.exit(2)
    finally:
        logger.handlers, logger.propagate = [], True
