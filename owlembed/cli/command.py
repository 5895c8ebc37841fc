"""How every command reads its arguments and lays out its help."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand, TyperGroup

from owlembed.ontology.project import find_project

CommandFunction = Callable[..., None]


def shared_option(
    panel: str,
    name: str,
    kind: Any,
    help_text: str,
    default: str | bool = False,
    metavar: str | None = None,
    flag: str | None = None,
) -> Parameter:
    """An option of a group. Its value is None unless it is given; `default` is only what the help says."""
    flags = [flag] if flag else []
    option = Option(*flags, help=help_text, show_default=default, metavar=metavar, rich_help_panel=panel)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option])


def option_group(
    parameter: str, options: list[Parameter], build: Callable[[dict[str, Any]], object]
) -> Callable[[CommandFunction], CommandFunction]:
    """A decorator. The command's `parameter` becomes the options, less those that it has itself."""

    def decorate(command: CommandFunction) -> CommandFunction:
        own = signature(command).parameters
        added = [option for option in options if option.name not in own]

        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {option.name: arguments.pop(option.name) for option in added}
            command(**{parameter: build(given)}, **arguments)

        parameters = [*(p for p in own.values() if p.name != parameter), *added]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def _write_sections(formatter: Any, rows: list[tuple[str, tuple[str, str]]]) -> None:
    for title in dict.fromkeys(title for title, _ in rows):
        with formatter.section(title):
            formatter.write_dl([row for own, row in rows if own == title], col_max=22)


class Program(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: dict[str, Any] = dict(self.commands)
        _write_sections(formatter, [(c.rich_help_panel, (name, c.help)) for name, c in commands.items()])


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words, argument = self._spelt_out(args)
        if argument and not {"--help", "-h"} & set(words):
            ctx.default_map = find_project(Path(argument)).options(str(self.name))
        return super().parse_args(ctx, words)

    def _spelt_out(self, args: list[str]) -> tuple[list[str], str | None]:
        """The words with `--kind a b` as `--kind a --kind b`, and the command's argument.

        Only after the argument does an option that can be repeated take several values in a row.
        """
        options: dict[str, Any] = {name: p for p in self.params for name in (*p.opts, *p.secondary_opts)}
        words: list[str] = []
        argument, last_option, values_due = None, None, 0
        for word in args:
            name = word.partition("=")[0]
            if values_due:
                values_due -= 1
            elif word.startswith("-"):
                last_option = options.get(name)
                if last_option and not last_option.is_flag and name == word:
                    values_due = last_option.nargs
            elif argument is None:
                argument, last_option = word, None
            elif last_option and last_option.multiple:
                words.append(last_option.opts[0])
            words.append(word)
        return words, argument

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(str(p.metavar) for p in self.params if p.param_type_name == "argument"), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows, parameters = [], list[Any](self.get_params(ctx))
        for p in parameters:
            if p.param_type_name == "argument":
                rows.append(("Arguments", (p.metavar, p.help)))
                continue
            names = ", ".join([*sorted(p.opts, key=len), *p.secondary_opts])
            text, default = p.help, p.show_default if isinstance(p.show_default, str) else None
            if not p.is_flag:
                names += f" {p.metavar} ..." if p.multiple else f" {p.metavar}"
                default = default or p.default
            if default not in (None, ""):
                text += f" Default: {default}."
            if p.required:
                text += " Required."
            rows.append((getattr(p, "rich_help_panel", None) or "Options", (names, text)))
        _write_sections(formatter, sorted(rows, key=lambda row: row[0]))
