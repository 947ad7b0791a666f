"""`voxcase templates`: list, copy and check report templates."""

from pathlib import Path

import click

from forensic_app.cli.options import OUT_FILE, force_option
from forensic_app.cli.output import notice, say


@click.group(invoke_without_command=True)
def templates() -> None:
    """List the report templates, or copy or check one."""
    if click.get_current_context().invoked_subcommand is None:
        from engine.report.templates import shipped_templates

        for template in shipped_templates():
            say(f"{template.name:16}{template.description}")


@templates.command()
@click.argument("name")
@click.argument("file", type=OUT_FILE)
@force_option
def copy(name: str, file: Path, force: bool) -> None:
    """Write a supplied template, with all its wording, to a new FILE to edit."""
    from engine.report.templates import editable_copy
    from engine.runtime.outputs import Kind, Output

    Output(file, Kind("copy of a template"), force).write(editable_copy(name).encode())
    notice(f"Wrote {file}. After editing it, run: voxcase templates check {file}")


@templates.command()
@click.argument("file")
def check(file: str) -> None:
    """Name a template's faulty keys, and any character that no font has."""
    from engine.report.templates import load_template
    from engine.report.text import check_printable

    template = load_template(file)
    for text in template.texts():
        check_printable(text)
    say(f"{file} is a sound template of the kind “{template.kind}”.")


COMMANDS = [templates]
