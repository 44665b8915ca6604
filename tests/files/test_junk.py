import pytest

from judge.files import junk

PREDICATES = ("system_file", "tool_folder", "junk", "project_file", "built_file", "never_program")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (".DS_Store .git", "system_file tool_folder junk never_program"),
        ("Thumbs.db DESKTOP.INI sum.py~ #sum.py# ~$sum.docx a.c:Zone.Identifier", "system_file junk never_program"),
        ("__MACOSX __pycache__ node_modules cmake-build-debug sum.dSYM", "tool_folder junk never_program"),
        ("Makefile pom.xml Cargo.lock sum.iml", "project_file"),
        ("README.md requirements.txt", "project_file never_program"),
        ("a.out Sum.class sum.EXE mesh.obj", "built_file never_program"),
        ("1.out words.txt sum.py.bak", "never_program"),
        ("1.in 1.ans table.csv sum.py sum.h sum a~b.py __init__.py", ""),
    ],
)
def test_each_name_matches_only_its_own_predicates(names, expected):
    for name in names.split():
        assert [kind for kind in PREDICATES if getattr(junk, f"is_{kind}")(name)] == expected.split(), name
