on_reject: break
grader_flags: first_error min
range: 0 0
accept_score: 0
