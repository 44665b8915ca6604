"""The two promises: what a release offered keeps working, and what users stored with it opens whole.

data/format1 holds what the first release wrote. These tests reach the judge only as its users do, through the command
line and judge.kit, so that they hold however its modules are arranged. If one fails, mend the judge and not the data.
"""

import inspect
import json
import re
import shutil
from pathlib import Path

import pytest

from judge import kit

STORED = Path(__file__).parent / "data" / "format1"
SURFACE = json.loads((STORED / "surface.json").read_text(encoding="utf-8"))
GRADE = ("grade", "class", "--out", "grades", "--allow-unisolated")
HIDDEN = "course/testdata/sum/hidden"


@pytest.fixture
def stored(judge, tmp_path):
    """Runs the judge on a copy of the stored files, with the stored secret. `cold` gives it an empty cache."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)

    def call(*args, status=0, cold=False):
        env = {"JUDGE_SECRET": None} | ({"JUDGE_CACHE_DIR": tmp_path / "cache"} if cold else {})
        return judge("-C", "course", *args, status=status, env=env)

    return call


def read(path):
    return path.read_text(encoding="utf-8")


def edit(path, old, new):
    assert old in read(path)
    path.write_text(read(path).replace(old, new), encoding="utf-8")


def files(folder, pattern="*"):
    found = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}
    assert found, f"{folder} has no {pattern}"
    return found


def cases(folder):
    return files(folder, "*.in") | files(folder, "*.ans")


def custom(page):
    """What the course's own templates wrote into a page."""
    found = [text.split() for text in re.findall(r'<div class="custom">(.*?)</div>', read(page), re.DOTALL)]
    assert found, f"the course's template was not used for {page}"
    return found


def parse_help(text):
    """The arguments of a command, and for each of its flags whether it takes a value, is required, and its choices."""
    usage = text.split("\n\n")[0].partition("[OPTIONS]")[2]
    section = text.partition("\nOptions:\n")[2].split("\n\n")[0]
    options = {}
    for entry in re.split(r"^  (?=-)", section, flags=re.MULTILINE)[1:]:
        names, value = re.match(r"(-[\w-]+(?:(?:, | / )-[\w-]+)*)(?: (\S+))?", entry).groups("")
        for name in re.findall(r"-[\w-]+", names):
            options[name] = {
                "value": bool(value),
                "required": bool(re.search(r"required\]", entry)),
                "choices": value.strip("[]").split("|") if "|" in value else [],
            }
    return {"arguments": usage.split(), "options": options}


def json_paths(value, path=""):
    """Each nested key, with the type of its value. A null stands for no type, so it gives the key alone."""
    if isinstance(value, dict):
        return {path}.union(*(json_paths(item, f"{path}.{key}") for key, item in value.items())) - {""}
    if isinstance(value, list):
        return {path}.union(*(json_paths(item, f"{path}[]") for item in value))
    kind = {str: "text", int: "number", float: "number", bool: "boolean"}.get(type(value))
    return {path, f"{path}: {kind}"} if kind else {path}


def spec_paths(node, root, path=""):
    """Each key that a JSON schema allows, and each value of the keys that have a choice."""
    if not isinstance(node, dict):
        return set()
    found = {f"{path} = {value}" for value in node.get("enum", ())}
    if "$ref" in node:
        target = root
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        found |= spec_paths(target, root, path)
    for other in (*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ())):
        found |= spec_paths(other, root, path)
    for key, child in node.get("properties", {}).items():
        found |= {f"{path}.{key}"} | spec_paths(child, root, f"{path}.{key}")
    found |= spec_paths(node.get("items"), root, f"{path}[]")
    return found | spec_paths(node.get("additionalProperties"), root, f"{path}.*")


def parameters(function):
    return [
        {"name": p.name, "kind": p.kind.name, "default": None if p.default is p.empty else repr(p.default)}
        for p in inspect.signature(function).parameters.values()
    ]


def draws(seed):
    random, items = kit.Random(seed), list(range(8))
    random.shuffle(items)
    chances = [random.chance(0.5) for _ in range(8)]
    return [items, chances, random.randint(-5, 10**30), random.choice("abcdef"), random.sample(range(10**9), 3)]


def lost(kind, value):
    return set(SURFACE["json"][kind]) - json_paths(value)


def marks(folder):
    """The part of results.json that depends neither on the machine nor on the wording of messages."""
    return {
        student["id"]: (
            student["name"],
            student["total"],
            {name: [m[key] for key in ("status", "score", "max_score")] for name, m in student["marks"].items()},
            {name: [(t["name"], t["verdict"]) for t in run["tests"]] for name, run in student["problems"].items()},
        )
        for student in json.loads(read(folder / "results.json"))["students"]
    }


# What the release offered


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_keeps_its_arguments_and_flags(judge, command):
    then = SURFACE["commands"][command]
    now = parse_help(judge(*command.split()[1:], "--help", status=0).stdout)
    assert len(now["arguments"]) >= len(then["arguments"])
    for old, new in zip(then["arguments"], now["arguments"], strict=False):
        assert new.startswith("[") or not old.startswith("["), f"{new} has become required"
        assert new.endswith("...") or not old.endswith("..."), f"{new} can no longer be repeated"
    assert all(new.startswith("[") for new in now["arguments"][len(then["arguments"]) :])
    for flag, old in then["options"].items():
        assert flag in now["options"]
        assert now["options"][flag]["value"] == old["value"], flag
        assert set(now["options"][flag]["choices"]) >= set(old["choices"]), flag
    required = [{flag for flag, option in side["options"].items() if option["required"]} for side in (now, then)]
    assert required[0] <= required[1]


def test_run_keeps_its_json_and_the_exit_statuses(stored, tmp_path):
    right = json.loads(stored("run", "sum", "course/reference/sum.py", "--json", status=0).stdout)
    assert (right["verdict"], right["score"], right["max_score"]) == ("AC", 100, 100)
    wrong = json.loads(stored("run", "larger", "course/reference/sum.py", "--json", status=1).stdout)
    assert not lost("run", wrong)
    stored("run", "nonesuch", "course/reference/sum.py", status=2)
    stored("run", "--no-such-flag", status=2)
    (tmp_path / "course/problems/larger/check.py").write_text("raise RuntimeError\n")
    broken = json.loads(stored("run", "larger", "course/reference/larger.py", "--json", status=3).stdout)
    assert (broken["verdict"], broken["score"]) == ("JE", None)


def test_stress_keeps_its_json(stored):
    assert not lost(
        "stress", json.loads(stored("stress", "sum", "course/reference/larger.py", "--json", status=1).stdout)
    )


def test_mutate_keeps_its_json(stored):
    assert not lost(
        "mutate", json.loads(stored("mutate", "larger", "--json", "--most", "4", "--runs", "10", status=1).stdout)
    )


def test_the_spec_keeps_its_keys(stored, tmp_path):
    path = tmp_path / "course/problem.schema.json"
    path.unlink()
    stored("new", "fresh")
    schema = json.loads(read(path))
    assert not set(SURFACE["spec"]) - spec_paths(schema, schema)


PAGES = {
    "site/index.html": "site/index.html",
    "site/problem.html": "site/sum.html",
    "site/booklet.html": "site/booklet.html",
    "reports/feedback.html": "grades/feedback/s001.html",
    "reports/overview.html": "grades/index.html",
    "reports/pair.html": "grades/similar/1.html",
}


def probe(name):
    """A template that extends a built-in page and leaves a mark for each block and macro, and those marks."""
    templates, part = SURFACE["templates"], name.split("/")[0]
    frames = ["base.html", "site/page.html"] if part == "site" else ["base.html"]
    blocks = sorted({block for owner in (name, *frames) for block in templates[owner]["blocks"]})
    own, shared = templates[name]["macros"], templates[f"{part}/parts.html"]["macros"]
    macros = [*own, *(f"parts.{macro}" for macro in shared)]
    checks = f'{{% import "judge/{part}/parts.html" as parts with context %}}'
    checks += "".join(f"{{% if {macro} is defined %}}[macro {macro}]{{% endif %}}" for macro in macros)
    text = f'{{% extends "judge/{name}" %}}'
    for block in blocks:
        text += f"{{% block {block} %}}{{{{ super() }}}}[block {block}]{checks * (block == 'main')}{{% endblock %}}"
    return text, [f"[block {block}]" for block in blocks] + [f"[macro {macro}]" for macro in macros]


def test_pages_keep_their_blocks_and_macros(stored, tmp_path):
    for name in PAGES:
        (tmp_path / "course/templates" / name).write_text(probe(name)[0])
    stored("publish", "--out", "site")
    stored(*GRADE, "--no-counterexamples")
    for name, page in PAGES.items():
        html = read(tmp_path / page)
        assert not [mark for mark in probe(name)[1] if mark not in html], name


def test_templates_keep_their_names(stored, tmp_path):
    # `css` gives the text of any template without running it, and nothing for one that does not exist.
    names = [*SURFACE["templates"], "nonesuch.html"]
    text = "".join(f'{{% if css("judge/{name}") %}}{name} {{% endif %}}' for name in names)
    (tmp_path / "course/templates/site/index.html").write_text(text)
    stored("publish", "--out", "site")
    assert set(read(tmp_path / "site/index.html").split()) & set(names) == set(SURFACE["templates"])


@pytest.mark.parametrize("name", SURFACE["kit"])
def test_kit_keeps_its_classes_and_parameters(name):
    owner, _, member = name.partition(".")
    assert owner in kit.__all__
    offered, then = getattr(kit, owner), SURFACE["kit"][name]
    if "bases" in then:
        assert set(then["bases"]) <= {base.__name__ for base in offered.__mro__}
        return
    now, old = parameters(getattr(offered, member) if member else offered), then["parameters"]
    for new, was in zip(now[: len(old)], old, strict=True):
        assert (new["name"], new["kind"]) == (was["name"], was["kind"])
        assert was["default"] in (None, new["default"])
    assert all(new["default"] or new["kind"].startswith("VAR_") for new in now[len(old) :])


# What users stored


def test_a_seed_gives_the_same_draws():
    assert {seed: draws(int(seed)) for seed in SURFACE["draws"]} == SURFACE["draws"]


def test_the_course_regrades_to_the_same_marks_and_pages(stored, tmp_path):
    then, now = STORED / "grades", tmp_path / "grades"
    pages = ["index.html", *(f"feedback/{name}" for name in files(then / "feedback"))]
    for name in ("grades.csv", *pages):
        (now / name).write_text("to be written again")
    stored(*GRADE)
    for name in ("grades.csv", "overrides.yaml"):
        assert (now / name).read_bytes() == (then / name).read_bytes()
    assert marks(now) == marks(then)
    assert json.loads(read(now / "results.json"))["moved"] == []
    assert "The method is right." in read(now / "feedback/s003.html")
    for name in pages:
        assert custom(now / name) == custom(then / name)
        assert "#7a1f3d" in read(now / name)
    assert cases(tmp_path / HIDDEN) == cases(STORED / HIDDEN)


def test_stored_results_are_read_and_results_keep_their_json(stored, tmp_path):
    edit(tmp_path / "grades/overrides.yaml", "score: 45", "score: 44")
    stored(*GRADE)
    results = json.loads(read(tmp_path / "grades/results.json"))
    moved = [(move["student"], move["problem"], move["before"], move["after"]) for move in results["moved"]]
    assert moved == [("s003", "sum", 45, 44)]
    # An audit of right programs is slow, so it gets the one wrong program with full marks.
    for path in (tmp_path / "class").iterdir():
        if "_s004_" not in path.name:
            path.unlink()
    stored(*GRADE, "--audit", "--no-counterexamples")
    assert not lost("results", results) & lost("results", json.loads(read(tmp_path / "grades/results.json")))


def test_stale_reports_go_and_edited_ones_stay(stored, tmp_path):
    for student in ("s002", "s004", "s005"):
        for path in (tmp_path / "class").glob(f"*_{student}_*"):
            path.unlink()
    edit(tmp_path / "grades/feedback/s004.html", "</h1>", "</h1>See me.")
    stored(*GRADE, "--no-counterexamples")
    assert set(files(tmp_path / "grades/feedback")) == {"s001.html", "s003.html", "s004.html"}
    assert "See me." in read(tmp_path / "grades/feedback/s004.html")
    assert not (tmp_path / "grades/similar/1.html").exists()


def test_the_secret_gives_the_same_hidden_tests(stored, tmp_path):
    shutil.rmtree(tmp_path / HIDDEN)
    stored("generate", "sum", cold=True)
    assert cases(tmp_path / HIDDEN) == cases(STORED / HIDDEN)
    assert read(tmp_path / "course/testdata/secret.key") == read(STORED / "course/testdata/secret.key")


def test_stored_hidden_tests_are_known_as_ours(stored, tmp_path):
    # Only files that must change tell: one that the manifest did not vouch for would be set aside as NAME.kept.in.
    edit(tmp_path / "course/problems/sum/problem.yaml", "--most 1000000", "--most 999")
    stored("generate", "sum", cold=True)
    now, then = cases(tmp_path / HIDDEN), cases(STORED / HIDDEN)
    assert now != then
    assert now.keys() == then.keys()
    assert not list(tmp_path.rglob("*.kept*"))


def test_the_stored_languages_file_counts(stored, tmp_path):
    shutil.copy(tmp_path / "course/reference/sum.py", tmp_path / "sum.snake")
    assert json.loads(stored("run", "sum", "sum.snake", "--json").stdout)["language"] == "python"


def test_the_site_is_published_again(stored, tmp_path):
    site = tmp_path / "site"
    (site / "CNAME").write_text("mine")
    edit(tmp_path / "course/problems/sum/statement.md", "two numbers", "both numbers")
    stored("publish", "--out", "site")
    assert "both numbers" in read(site / "sum.html")
    assert read(site / "CNAME") == "mine"
    assert not (site / "exam.html").exists()
    for name in files(STORED / "site", "*.html"):
        assert custom(site / name) == custom(STORED / "site" / name)
        assert "#7a1f3d" in read(site / name)


def test_stale_site_pages_go_and_edited_ones_stay(stored, tmp_path):
    edit(tmp_path / "course/course.yaml", "drafts: [exam]", "drafts: [larger, sum]")
    (tmp_path / "course/problems/exam/statement.md").write_text("Print it.\n")
    edit(tmp_path / "site/sum.html", "</h1>", "</h1>Mine.")
    stored("publish", "--out", "site")
    assert not (tmp_path / "site/larger.html").exists()
    assert not (tmp_path / "site/downloads/larger.zip").exists()
    assert "Mine." in read(tmp_path / "site/sum.html")


def test_the_stored_package_is_replaced_unless_edited(stored, tmp_path):
    shutil.copytree(tmp_path / "package/sum", tmp_path / "edited/sum")
    (tmp_path / "edited/sum/notes.txt").write_text("mine")
    stored("export", "sum", "--out", "edited/sum", status=2)
    edit(tmp_path / "course/problems/sum/problem.yaml", "Sum of two", "Sum of both")
    stored("export", "sum", "--out", "package/sum")
    assert "Sum of both" in read(tmp_path / "package/sum/problem.yaml")
    assert cases(tmp_path / "package/sum/data") == cases(STORED / "package/sum/data")


def test_the_stored_package_imports(stored, tmp_path):
    stored("import", "package/sum", "--name", "again")
    result = json.loads(stored("run", "again", "course/reference/sum.py", "--json").stdout)
    assert {g["name"]: g["score"] for g in result["groups"] if g["max_score"]} == {"small": 40, "large": 60}
    assert len(result["tests"]) == 1 + len(files(STORED / HIDDEN, "*.in"))
    spec = read(tmp_path / "course/problems/again/problem.yaml")
    assert "Check the smallest numbers." in spec
    assert "requires" in spec
