"""Comments are told from code in each family of languages."""

import pytest

from memtend.code.comments import without_comments


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("a.py", 'def f():\n    """Adds.\n\n    More."""\n    return 1  # One.\n', "def f():\n\n\n\n    return 1  \n"),
        ("a.py", 'QUERY = """\n# kept\n"""\nCOLOUR = "a #fff"\n', None),
        ("a.ts", "/**\n * Adds.\n */\nadd(1); // It's one.\n", "\n\n\nadd(1); \n"),
        ("a.ts", 'get("http://a // b", "src/**/*.ts");\nconst t = `\n// kept\n`;\n', None),
        ("a.rs", "#[derive(Debug)]\nfn f<'a>() {} // Note.\n", "#[derive(Debug)]\nfn f<'a>() {} \n"),
        ("a.php", "#[Route]\n# Note.\n", "#[Route]\n\n"),
        ("a.sh", "echo $# ${#all} # Note.\n", "echo $# ${#all} \n"),
        ("a.sql", "select 1; -- Note.\n", "select 1; \n"),
        ("a.html", "<p><!-- Note. --></p>\n", "<p></p>\n"),
    ],
)
def test_comments_are_taken_out_and_lines_keep_their_numbers(path, text, code):
    assert without_comments(path, text) == (code or text)
