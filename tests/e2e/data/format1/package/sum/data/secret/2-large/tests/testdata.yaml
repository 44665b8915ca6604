on_reject: continue
grader_flags: first_error accept_if_any_accepted
range: 0 60
accept_score: 30.0
