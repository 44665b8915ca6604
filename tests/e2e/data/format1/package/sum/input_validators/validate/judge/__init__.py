"""The part of course-judge that the program in source/ uses."""
