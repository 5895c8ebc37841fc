"""How every command reads its arguments and lays out its help."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand, TyperGroup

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
        """After the command's argument, an option that can be repeated takes several values in a row."""
        options: dict[str, Any] = {name: p for p in self.params for name in (*p.opts, *p.secondary_opts)}
        spelt, last, due, placed = list[str](), None, 0, False
        for word in args:
            name = word.partition("=")[0]
            if due:
                due -= 1
            elif word.startswith("-"):
                last = options.get(name)
                due = last.nargs if last and not last.is_flag and name == word else 0
            elif not placed:
                placed, last = True, None
            elif last and last.multiple:
                spelt.append(last.opts[0])
            spelt.append(word)
        return super().parse_args(ctx, spelt)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(str(p.metavar) for p in self.params if p.param_type_name == "argument"), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows, parameters = [], list[Any](self.get_params(ctx))
        for p in parameters:
            if p.param_type_name == "argument":
                rows.append(("Arguments", (p.metavar, p.help)))
                continue
            names = ", ".join([*sorted(p.opts, key=len), *p.secondary_opts])
            value = "" if p.is_flag else f" {p.metavar}" + " ..." * p.multiple
            default = p.show_default if isinstance(p.show_default, str) else None if p.is_flag else p.default
            text = p.help + f" Default: {default}." * (default not in (None, "")) + " Required." * p.required
            rows.append((getattr(p, "rich_help_panel", None) or "Options", (names + value, text)))
        _write_sections(formatter, sorted(rows, key=lambda row: row[0]))
