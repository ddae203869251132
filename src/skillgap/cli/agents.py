"""`skillgap agents`."""

import click

from skillgap.cli import agents_convert, agents_discover, agents_fetch, agents_invalidate, agents_list
from skillgap.cli.options import output_options


@click.group("agents", invoke_without_command=True)
@output_options
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Search, fetch and convert Claude Code sub-agents. With no command, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(agents_list.list_agents, as_json=as_json)
    elif as_json:
        ctx.default_map = {ctx.invoked_subcommand: {"as_json": True}}


command.add_command(agents_list.list_agents)
command.add_command(agents_list.search)
command.add_command(agents_fetch.fetch)
command.add_command(agents_invalidate.invalidate)
command.add_command(agents_discover.discover_agents)
command.add_command(agents_convert.convert)
