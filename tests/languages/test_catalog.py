"""A set's languages.yaml changes and adds rows, and its mistakes are named."""

import pickle
import sys
import venv
from importlib import metadata

import pytest
from msgspec.structs import asdict

from judge.files.yamlfile import Document
from judge.languages.catalog import BUILT_IN, Catalog
from judge.languages.language import LanguageDefinition
from judge.model.errors import InputError, JudgeError

SHELL = """
shell:
  suffixes: [.sh]
  tool: [no-such-shell, sh]
  version: -c 'echo 1'
  build: "{tool} -n {each}"
  run: "{tool} {dir}/{main}"
  self_test: read line; echo "$line"
"""


def test_the_built_in_file_is_valid_as_a_sets_own(catalog, tmp_path):
    (tmp_path / "languages.yaml").write_bytes(BUILT_IN.read_bytes())
    assert Catalog.load(tmp_path) == catalog == pickle.loads(pickle.dumps(catalog))
    definitions = Document(BUILT_IN, dict[str, LanguageDefinition]).value
    assert asdict(definitions["pypy"]).items() <= asdict(catalog.get("pypy")).items()
    assert catalog.names == ("python", "pypy", "c", "cpp", "java", "pascal", "javascript", "rust")


def test_a_set_adds_a_language(new_rig):
    rig = new_rig(SHELL)
    rig.builder.self_test("shell")
    assert rig.output("shell", "read a b; echo $((a + b))") == "5\n"
    assert "sum.sh" in rig.refusal("shell", "if (")
    with pytest.raises(JudgeError, match=r"no \{flags}"):
        rig.build("shell", "true", ["-e"])


def test_a_set_changes_only_the_keys_that_it_gives(rig, new_rig):
    changed = new_rig("python: {env: {COURSE: cs1}}")
    assert changed.output("python", "import os\nprint(os.environ['COURSE'], os.environ['PYTHONHASHSEED'])") == "cs1 0\n"
    assert changed.builder.toolchain("python") != rig.builder.toolchain("python")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pyhton: {packages: [numpy]}", ":1: pyhton: a language needs suffixes.*did you mean python"),
        ("python:\n  pakages: [x]", ":2: python.pakages: unknown key; did you mean packages"),
        ("python: {packages: [numpy>=2]}", "without versions"),
        ("c: {packages: [x]}", "for Python alone"),
        ("c: {suffixes: [c]}", "with its dot"),
        ("c: {run: '{folder}/a'}", "unknown placeholder {folder}"),
        ('c: {build: "gcc \'"}', "check its quotes"),
        ("c: {out_of_memory: '('}", "regular expression"),
        ("C++: {title: x}", "cannot name a language"),
    ],
)
def test_mistakes_come_with_a_fix(new_rig, text, words):
    with pytest.raises(InputError, match=words):
        new_rig(text)


VISIBLE = """from importlib.util import find_spec
print(*filter(find_spec, ["jinja2", "markupsafe", "yaml", "pip", "judge"]))"""


def test_python_sees_the_standard_library_alone(rig):
    assert rig.output("python", VISIBLE) == "\n"
    probe = "import sys, ssl, sqlite3, decimal\nprint(sys.version, sys.flags.hash_randomization, sys.stdout.encoding)"
    assert rig.output("python", probe) == f"{sys.version} 0 utf-8\n"


def test_named_packages_come_with_their_dependencies_and_never_the_judge(new_rig):
    rig = new_rig("python: {packages: [Jinja2, course-judge]}")
    assert rig.output("python", VISIBLE) == "jinja2 markupsafe\n"
    source = "import jinja2, importlib.metadata as m\nprint(jinja2.Template('{{2 + 3}}').render(), m.version('jinja2'))"
    assert rig.output("python", {"jinja2.py": source}) == f"5 {metadata.version('jinja2')}\n"


def test_a_set_may_bring_its_own_interpreter(new_rig, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "five-1.dist-info").mkdir()
    (site / "five-1.dist-info" / "METADATA").write_text(
        "Name: five\nVersion: 1\nRequires-Dist: absent; os_name == 'nt'\n"
    )
    (site / "five.py").write_text("N = 5")
    rig = new_rig("python: {tool: env/bin/python, packages: five}")
    assert rig.output("python", "import five\nprint(five.N)") == "5\n"


def test_a_missing_package_is_our_fault(new_rig):
    with pytest.raises(JudgeError, match="pip install no-such-package"):
        new_rig("python: {packages: [no-such-package]}").build("python", "")
