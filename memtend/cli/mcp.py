"""Serve the tools `recall`, `remember`, `correct` and `queue` to an agent, by the Model Context Protocol over stdio."""

from __future__ import annotations

import argparse
import os
from importlib.util import find_spec

from memtend.cli import options
from memtend.errors import MemtendError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repo to serve (default: this one)")
    options.add_today(parser)
    options.add_code(parser)


def run(args: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise MemtendError("this needs the MCP SDK, which is an extra: in a checkout, run `pip install '.[mcp]'`")
    try:
        from memtend.agents.mcp_server import server
    except ImportError as error:
        raise MemtendError(f"the installed MCP SDK does not fit ({error}); run `pip install 'mcp>=2.4,<3'`") from None
    options.today(args)
    code = args.code and args.code.absolute()
    os.chdir(args.repo)
    server(lambda: options.today(args), code).run("stdio")
    return 0
