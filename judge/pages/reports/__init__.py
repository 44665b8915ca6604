"""The pages of a graded class: the teacher's overview, similar pairs side by side, and each student's feedback."""
