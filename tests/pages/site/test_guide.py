"""The page that tells students how to check their work and hand it in."""


def test_the_teacher_says_where_to_hand_in(site, course):
    assert "where your teacher has told you" in site.page("how-to-check.html")
    text = "introduction: '[How](how-to-check.html#hand-in)'\nhand_in: |\n  Use **Moodle**.\n  See [it](sum.html).\n"
    course.write("course.yaml", text)
    files = site.build().files
    assert b"<strong>Moodle</strong>" in files["how-to-check.html"]
    assert b"told you" not in files["how-to-check.html"] and b"editor" not in files["how-to-check.html"]
    assert b'href="how-to-check.html#hand-in"' in files["index.html"]
    course.edit("course.yaml", "sum.html", "gone.html")
    assert site.errors()[0].startswith("course.yaml:4: ")


def test_a_course_without_a_python_problem_needs_no_pyodide(site, course, tmp_path):
    course.write("course.yaml", "practice: true\ndefaults: {allowed_languages: [c]}\n")
    files = site.build(pyodide=tmp_path / "missing.tgz").files
    assert b"<textarea" not in files["sum.html"]
