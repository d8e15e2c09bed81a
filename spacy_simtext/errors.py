"""Errors and warnings that are meant for the user to read."""

import warnings
from collections.abc import Iterable
from importlib import import_module
from os import PathLike
from types import ModuleType

MAX_CHOICES_LISTED = 30


class SimtextError(ValueError):
    """Bad input or a missing piece. The message says what to do; the CLI prints it without a traceback."""


class SimtextWarning(UserWarning):
    """Input was usable, but part of it was skipped or repaired."""


def warn(message: str) -> None:
    warnings.warn(message, SimtextWarning, stacklevel=3)


def file_error(path: str | PathLike[str], cause: str, *, line: int | None = None) -> SimtextError:
    return SimtextError(f"{path}: {cause}" if line is None else f"{path}:{line}: {cause}")


def nearest(name: str, choices: Iterable[str]) -> str | None:
    """The choice spelled most like `name`, if any is close."""
    from rapidfuzz import fuzz, process

    match = process.extractOne(name, list(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=50)
    return match[0] if match else None


def unknown_choice(kind: str, name: str, choices: Iterable[str]) -> SimtextError:
    """An error that names the wrong value, the nearest valid one and, if they are few, all valid ones."""
    known = sorted(choices)
    message = f'Unknown {kind} "{name}".'
    if suggestion := nearest(name, known):
        message += f' Did you mean "{suggestion}"?'
    if 0 < len(known) <= MAX_CHOICES_LISTED:
        message += f" Choose from: {', '.join(known)}."
    return SimtextError(message)


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SimtextError(f'This needs {module}. Install it with: pip install "spacy-simtext[{extra}]"') from error
