"""`skillgap agents`."""

import click

from skillgap.cli.agents import fetch, listing, plugins
from skillgap.cli.options import output_options


@click.group("agents", invoke_without_command=True)
@output_options
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Search, fetch and convert Claude Code sub-agents. With no command, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(listing.list_agents, as_json=as_json)
    elif as_json:
        ctx.default_map = {ctx.invoked_subcommand: {"as_json": True}}


command.add_command(listing.list_agents)
command.add_command(listing.search)
command.add_command(fetch.fetch)
command.add_command(fetch.invalidate)
command.add_command(plugins.discover_agents)
command.add_command(plugins.convert)
