"""Real git repositories for tests, and the product run inside them."""

import contextlib
import io
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from memtend.cli.main import main

TODAY = "2026-12-25"
PROJECT = Path(__file__).parent.parent
INDEX = (
    "# Memory\n\n"
    "- [Uploads](uploads.md) — why an upload retries once\n"
    "- [Invoices](invoices.md) — rounding and numbering rules\n"
)


def topic(name, description, body, **extra):
    header = "".join(f"{key}: {value}\n" for key, value in extra.items())
    return f"---\nname: {name}\ndescription: {description}\n{header}---\n\n{body}\n"


UPLOADS = topic("uploads", "Why an upload retries once", "- The CDN rejects one request right after each deploy.")
INVOICES = topic("invoices", "Rounding and numbering rules for bills", "- Totals are rounded per line, half up.")
FONTS = topic("fonts", "Which typefaces may be embedded in a PDF", "- The brand typeface is licensed for screens.")


def password():
    """Built at run time, so that no scanner finds one in this repository."""
    return "".join(["vK7", "qTm2", "xRw", "94Zd"])


def github_token():
    return "".join(["gh", "p_", "k3Vd9QwZr7Lm", "T2xHb8NcY5fG", "j1SpA6uEo4Wi"])


def leaky_line():
    return f"- Connect with postgres://reports:{password()}@db.shop.internal/ledger\n"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def output(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


@dataclass
class Sandbox:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        sandbox = cls(root)
        sandbox.git("init", "-q")
        return sandbox

    def with_store(self):
        self.commit({"memory/MEMORY.md": INDEX, "memory/uploads.md": UPLOADS, "memory/invoices.md": INVOICES})
        return self

    def with_remote(self):
        """An empty `origin` beside it."""
        remote = str(self.root.with_name("origin.git"))
        self.git("init", "-q", "--bare", remote)
        self.git("remote", "add", "origin", remote)
        return self

    def clone(self, root, *flags):
        self.git("clone", "-q", *flags, self.root.as_uri(), str(root))
        return Sandbox(root)

    def write(self, files):
        """Text is written as UTF-8 with its line ends as given, bytes as they are; None removes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def append(self, name, text):
        return self.write({name: self.read(name) + text})

    def stage(self, files=None):
        self.write(files or {}).git("add", "-A")
        return self

    def commit(self, files=None, *, day=None):
        """Commit everything without running hooks, and return the commit's id."""
        self.stage(files)
        env = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day or TODAY}T12:00:00Z")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", "Change", env=env)
        return self.head()

    def head(self):
        """The id of HEAD. It is read from the branch's file where there is one, which spares a process."""
        with contextlib.suppress(OSError):
            return self.read(".git/" + self.read(".git/HEAD").removeprefix("ref:").strip()).strip()
        return self.git("rev-parse", "HEAD").strip()

    def run(self, *command, env=None, stdin="", cwd="."):
        """Any program, in a process of its own."""
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            env=os.environ | env if env else None,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *args, env=None):
        result = self.run("git", *args, env=env)
        assert result.code == 0, result.output
        return result.out

    def memtend(self, *args, cwd="."):
        """The command line, in this process for speed. `run("memtend", …)` starts the real script."""
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.root / cwd),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            try:
                code = main([str(arg) for arg in args])
            except SystemExit as stop:
                code = stop.code
        return Result(code, out.getvalue(), err.getvalue())

    def findings(self, *args, rule=None, cwd="."):
        result = self.memtend("check", "--format", "json", *args, cwd=cwd)
        assert result.code in (0, 1), result.output
        return [finding for finding in result.json["findings"] if rule in (None, finding["rule"])]

    def blocking(self, *args):
        """(rule, path) for each finding that blocks."""
        return [(finding["rule"], finding["path"]) for finding in self.findings(*args) if finding["blocking"]]

    def status(self):
        return self.git("status", "--porcelain")

    def contents(self):
        """Every file outside .git, to show that nothing changed."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}
