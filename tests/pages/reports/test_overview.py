from judge.grading.statistics import failure, summarise
from judge.model.report import Verdict
from tests.support.grades import everything, graded, report, student


def test_rates_leave_out_judge_errors_and_those_with_no_program():
    (rates,) = summarise(everything()).rates
    assert (rates.judged, rates.accepted, rates.groups) == (6, 1, {"small": 5, "large": 1})
    assert dict(rates.outcomes) == {"AC": 1, "WA": 3, "TLE": 1, "CE": 1, "JE": 1, "unreadable": 1, "missing": 1}


def test_a_long_message_keeps_its_start_and_its_end():
    message = failure(report(Verdict.CE, message=f"Traceback{'.' * 5000}KeyError")).message
    assert (message[:9], message[-8:]) == ("Traceback", "KeyError")
    assert len(message) < 400


def test_a_weight_is_a_rule_and_a_penalty_is_not():
    both = student("a", adjustments=("weight 2",)), student("b", adjustments=("weight 2", "late"))
    assert summarise(graded(*both)).rules == {"maze": ["weight 2"]}


def test_the_distribution_has_tenths_and_full_marks():
    marks = [student(f"s{score}", report(Verdict.WA), score=score) for score in (0, 9.99, 10, 70, 99.99, 100, 110)]
    spread = summarise(graded(*marks, student("absent"), student("pending", report(Verdict.JE)))).distribution
    assert spread.counts == [2, 1, 0, 0, 0, 0, 0, 1, 0, 1, 2]
    assert spread.median == 70


def test_students_who_fail_alike_form_sets_with_the_largest_first():
    verdicts = ["TLE", "WA", "AC", "WA", "RE", "TLE", "WA", "AC", "JE", "JE"]
    overview = summarise(graded(*(student(f"s{i}", report(Verdict(v))) for i, v in enumerate(verdicts))))
    assert [mistake.students for mistake in overview.rates[0].mistakes] == [["s1", "s3", "s6"], ["s0", "s5"]]
    assert [fault.students for fault in overview.faults] == [["s8", "s9"]]
