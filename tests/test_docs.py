"""Runs the examples in the README and the manual, each page in a scratch folder that is a copy of examples/."""

import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import distribution
from pathlib import Path

import pytest
import typer

from spacy_simtext import registry
from spacy_simtext.cli.app import build_app, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
SHELL_SYNTAX = re.compile(r"[*&|<>$]")
TERMINAL_RULE = "─" * 20


def run_in_a_shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", env=os.environ | {"PATH": path})
    return done.returncode, done.stdout, done.stderr


def run_here(command, is_terminal):
    """It saves a second or two of starting up."""
    out, err = io.StringIO(), io.StringIO()
    out.isatty = lambda: is_terminal
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(shlex.split(command.replace("\\\n", ""))[1:])
    return stop.value.code, re.sub(r"\x1b\[[\d;]*m", "", out.getvalue()), err.getvalue()


def run_commands(block):
    """Output that is shown with a rule under its headings is a terminal's, and any other a pipe's."""
    for command, shown in COMMAND.findall(block):
        is_plain = command.startswith("simtext ") and not SHELL_SYNTAX.search(command)
        code, out, err = run_here(command, TERMINAL_RULE in shown) if is_plain else run_in_a_shell(command)
        assert code == 0, f"{command}\n{err}"
        assert doctest.OutputChecker().check_output(shown, out, FLAGS), f"{command}\n{out}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_give_the_output_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIMTEXT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(registry, "_measures", registry.measures())  # a page's plugins stay on that page
    variables = {"__name__": "__main__"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_commands(block)
            continue
        examples = doctest.DocTestParser().get_doctest(block, variables, page.name, str(page), 0)
        assert doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed == 0
        variables = examples.globs


def test_the_readme_has_examples_of_both_kinds():
    blocks = dict(BLOCK.findall(PAGES[0].read_text("utf-8")))
    assert COMMAND.search(blocks["console"])
    assert ">>>" in blocks["pycon"]


def links(text, page):
    """Each link's file and anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    return [(page.parent / target if target else page, anchor) for target, anchor in found]


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_and_the_readme_lists_every_page(page):
    for target, anchor in links(page.read_text("utf-8"), page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")


def table_row(page, name):
    """The row of a reference that starts with this name, and the text of the pages that it links."""
    row = re.search(rf"^\| \[?`{name}`.*", page.read_text("utf-8"), re.MULTILINE)
    assert row, f"{page.name} lacks {name}"
    return row[0], "".join(target.read_text("utf-8").replace(row[0], "") for target, _ in links(row[0], page))


def commands(group, *path):
    for name, command in group.commands.items():
        yield from commands(command, *path, name) if hasattr(command, "commands") else [((*path, name), command)]


def test_the_reference_has_every_command_and_leads_to_every_option():
    page, option = ROOT / "docs" / "commands.md", re.compile(r"--[a-z][a-z-]*")
    shared = set(option.findall(page.read_text("utf-8").split("## Shared options")[1].split("\n## ")[0]))
    for path, command in commands(typer.main.get_command(build_app())):
        row, explained = table_row(page, " ".join(path))
        own = {name for parameter in command.params for name in parameter.opts if name.startswith("--")} - shared
        assert set(option.findall(row)) == own, path
        assert own <= set(option.findall(explained)), path


def test_the_reference_has_every_component_and_setting():
    from spacy.language import Language

    for factory in distribution("spacy-simtext").entry_points.select(group="spacy_factories"):
        factory.load()
        settings = table_row(ROOT / "docs" / "components.md", factory.name)[0].split("|")[3]
        assert set(re.findall(r"\w+", settings)) == set(Language.get_factory_meta(factory.name).default_config)
