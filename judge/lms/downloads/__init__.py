"""From a download to what each student handed in. `read.read_class` is the way in; each LMS has a file."""
