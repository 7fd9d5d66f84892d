"""Print a script that completes commands and flags. For bash, in ~/.bashrc: eval "$(memtend completion bash)"."""

from __future__ import annotations

import argparse

import shtab

from memtend.cli.commands import COMMANDS, GROUPS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: argparse.Namespace) -> int:
    root = argparse.ArgumentParser(prog="memtend")
    groups = {"": root.add_subparsers()}
    groups |= {name: groups[""].add_parser(name, help=summary).add_subparsers() for name, summary in GROUPS.items()}
    for command in (command for command in COMMANDS if command.summary):
        group, _, word = command.name.rpartition(" ")
        command.configure(parser := groups[group].add_parser(word, help=command.summary))
        for action in parser._actions:
            if action.metavar in ("PATH", "FILE", "FOLDER", "TOPIC"):
                vars(action)["complete"] = shtab.FILE
    print(shtab.complete(root, args.shell))
    return 0
