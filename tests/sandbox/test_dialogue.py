"""Who is blamed in a dialogue never depends on timing."""

import pytest

from judge.model.run import Limits, Profile, RunRequest
from tests.support.sandbox import python


def talk(sandbox, submission, interactor, time=10, **fields):
    def shell(source, profile, seconds, **fields):
        return RunRequest(argv=("sh", "-c", source), profile=profile, limits=Limits(seconds, output=2**20), **fields)

    return sandbox.interact(
        shell(submission, Profile.SUBMISSION, time), shell(interactor, Profile.TRUSTED, time, **fields)
    )


def summary(dialogue):
    return dialogue.submission.status, dialogue.interactor.status, dialogue.abandoned


def test_they_talk_and_the_interactor_has_files(sandbox):
    interactor = "cat input; read answer; echo $answer > feedback/log; exit 42"
    files = (("input", b"2 3\n"), ("feedback/", b""))
    dialogue = talk(sandbox, "read a b; echo $((a + b))", interactor, files=files, collect=("feedback/*",))
    assert summary(dialogue) == (0, 42, False)
    assert dialogue.interactor.files == {"feedback/log": b"5\n"}


@pytest.mark.parametrize("level", ["namespaces", "landlock"])
def test_the_submission_cannot_read_the_interactors_files(sandbox):
    submission = 'read folder; read secret < "$folder/answer" && exit 1; exit 0'
    assert summary(talk(sandbox, submission, "pwd; read x; exit 42", files=(("answer", b"5\n"),))) == (0, 42, False)


def test_a_crash_at_end_of_file_after_a_rejection_is_not_blamed(sandbox):
    results = {summary(talk(sandbox, "echo 7; read reply || exit 1", "read guess; exit 43")) for _ in range(100)}
    assert results == {(1, 43, False)}


def test_a_wrong_answer_is_heard_though_a_crash_follows_at_once(sandbox):
    results = {summary(talk(sandbox, "echo 7; exit 1", f"read guess; sleep 0.0{n}; exit 43")) for n in range(8)}
    assert results == {(1, 43, False)}


def test_a_crash_that_leaves_the_interactor_waiting_is_blamed(sandbox):
    results = {summary(talk(sandbox, "echo 7; exit 1", "read a; echo more; read b || exit 43")) for _ in range(10)}
    assert results == {(1, 43, True)}


def test_an_interactor_that_waits_in_select_also_gets_end_of_file(sandbox):
    interactor = python("import select; select.select([0], [], []); raise SystemExit(43)", profile=Profile.TRUSTED)
    assert summary(sandbox.interact(python("1 / 0"), interactor)) == (1, 43, True)


def test_an_early_but_clean_exit_is_the_interactors_to_judge(sandbox):
    assert summary(talk(sandbox, "exit 0", "read a || exit 43")) == (0, 43, False)


def test_nobody_is_hurt_by_writing_to_one_who_has_ended(sandbox):
    flood = "printf %0300000d 0"
    assert summary(talk(sandbox, flood, "exit 43")) == (0, 43, False)
    assert summary(talk(sandbox, "exit 0", f"{flood}; exit 42")) == (0, 42, False)
    assert talk(sandbox, f"for n in 1 2 3 4 5 6 7 8 9; do {flood}; done", "exit 43").submission.exceeded == "output"


def test_closing_the_output_gives_end_of_file(sandbox):
    dialogue = talk(sandbox, "echo 1; exec >&-; read reply; exit $reply", "cat > /dev/null; echo 0; exit 42")
    assert summary(dialogue) == (0, 42, False)
    dialogue = talk(sandbox, "while read line; do :; done; echo 5", "echo 1; exec >&-; read answer; exit $answer")
    assert summary(dialogue) == (0, 5, False)


def test_a_deadlock_is_the_submissions(sandbox):
    dialogue = talk(sandbox, "read a", "read a || exit 43", time=0.1)
    assert (dialogue.submission.exceeded, dialogue.interactor.exceeded, dialogue.abandoned) == ("wall", None, True)


def test_an_interactor_that_hangs_is_stopped(sandbox):
    assert talk(sandbox, "exit 0", "sleep 20", time=0.1).interactor.exceeded == "wall"
