"""Results as JSON. Outside scripts read these keys: add to them, but never rename or drop one."""

import msgspec

from judge.model.report import Report, TestResult, Verdict


def to_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))


def report_json(report: Report) -> dict[str, object]:
    tests = [_test_json(test) for test in report.tests]
    return {
        "problem": report.problem,
        "language": report.language,
        "verdict": report.verdict,
        "score": report.score,
        "max_score": report.max_score,
        "isolation": report.isolation,
        "host": report.host,
        "message": report.message,
        "notes": report.notes,
        "groups": [
            {"name": group.name, "verdict": group.verdict, "score": group.score, "max_score": group.max_score}
            for group in report.groups
        ],
        "tests": tests,
    }


def _test_json(test: TestResult) -> dict[str, object]:
    ruling = test.ruling
    return {
        "name": test.name,
        "group": test.group,
        "verdict": ruling.verdict,
        "cpu_seconds": test.cpu_seconds,
        "wall_seconds": test.wall_seconds,
        "memory_bytes": test.memory_bytes,
        "message": ruling.staff_message if ruling.verdict is Verdict.JE else ruling.message,
        "staff_message": ruling.staff_message,
    }
