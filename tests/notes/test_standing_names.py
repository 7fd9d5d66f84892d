import pytest

from memtend.stores.layouts import GENERIC
from memtend.stores.roles import role_of


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("feedback_changelog_entries.md", "topic"),
        ("reference_postmortem_template_location.md", "topic"),
        ("project_changelog.md", "record"),
        ("feedback_2026-03-01.md", "record"),
        ("feedback_archive.md", "record"),
        ("feedback_style.archived.md", "record"),
        ("archive/feedback_style.md", "record"),
    ],
)
def test_a_preference_about_a_kind_of_record_is_a_topic(path, role):
    assert role_of(path, GENERIC) == role
