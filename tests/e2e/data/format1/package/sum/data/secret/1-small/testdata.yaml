on_reject: break
grader_flags: first_error min
range: 0 40
accept_score: 40.0
