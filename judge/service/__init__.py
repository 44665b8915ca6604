"""What every front end calls: `judge.Judge` for one program, and `grade.grade_class` for a class."""
