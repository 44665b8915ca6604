"""Finds the columns of Moodle's grading worksheet by their order, which is the same in every language.

    identifier, [name, identity fields], status, [opening, due and cut-off date], [team], [marker],
    grade, maximum or scale, [workflow state], changeable, time handed in, [online text], time graded, [feedback]

An English header goes before the order, so that a sheet from which columns were deleted is still read.
"""

import re
from collections.abc import Callable, Collection

from judge.lms.sheets.people import IdentityColumns, find_column, identity_columns, squeeze
from judge.lms.sheets.table import SheetRow

STATUS_SEPARATOR = " - "

_FEWEST_COLUMNS = 5
_IDENTIFIER = re.compile(r"(?P<word>\D{2,})(?P<number>\d+)")
_NUMBER = re.compile(r"\d[\d.,٫'’ ]*([eE][-+]?\d+)?")
_CLOCK = re.compile(r"\d ?[:.h時时시] ?\d\d")
_TIME_HEADER = re.compile(r"[(（]\D+[)）]$")  # as in "Last modified (grade)"
_KEY = re.compile(r"\S*[\d@]\S*|[a-z._-]+")  # a student number, an address or a username


def find_worksheet(header: SheetRow, rows: list[SheetRow]) -> "MoodleWorksheet | None":
    """The columns, if this is a worksheet's header. "Participant 1001", in some language, starts the rows below."""
    first_cells = [next(filter(None, row.cells)) for row in rows[:2]]
    is_title = sum(map(bool, header.cells)) < _FEWEST_COLUMNS
    has_participants = not is_title and any(map(_IDENTIFIER.fullmatch, first_cells))
    if find_column(header, "identifier") is None and not has_participants:
        return None
    worksheet = MoodleWorksheet(header, rows)
    return worksheet if worksheet.is_recognised else None


class MoodleWorksheet:
    """Each column is an index, or None where the sheet lacks it."""

    def __init__(self, header: SheetRow, rows: list[SheetRow]) -> None:
        self._header = header
        first = next(n for n, cell in enumerate(header.cells) if cell)
        self.identifier = find_column(header, "identifier") or first
        self._rows = [row for row in rows if _IDENTIFIER.fullmatch(row[self.identifier])] or rows
        self._times = [n for n in range(self.identifier + 1, len(header.cells)) if self._is_time_column(n)]

        self.maximum = find_column(header, "maximumgrade") or self._find_maximum()
        self.grade = find_column(header, "grade") or (self.maximum - 1 if self.maximum else None)
        later_times = [n for n in self._times if n > (self.grade or 0)]
        self.handed_in = find_column(header, "lastmodifiedsubmission")
        if not self.handed_in and len(later_times) >= 2:
            self.handed_in = later_times[0]
        self.changeable = find_column(header, "gradecanbechanged")
        if not self.changeable and self.maximum and self.handed_in and self.handed_in > self.maximum + 1:
            self.changeable = self.handed_in - 1

        self.own_dates = self._find_own_dates()
        self.due = find_column(header, "duedate")
        if not self.due and len(self.own_dates) >= 3:
            self.due = self.own_dates[1]
        self.team = identity_columns(header).team

    @property
    def is_recognised(self) -> bool:
        if self.grade and find_column(self._header, "identifier") is not None:
            return True
        has_time_headers = sum(1 for n in self._times if _TIME_HEADER.search(self._header[n])) >= 2
        return has_time_headers or (len(self._times) >= 2 and self.changeable is not None)

    @property
    def participant_word(self) -> str:
        """The sheet's word for "Participant"."""
        found = _IDENTIFIER.fullmatch(self._rows[0][self.identifier]) if self._rows else None
        return found["word"].strip() if found else ""

    @property
    def status(self) -> int | None:
        if named := find_column(self._header, "status"):
            return named
        if self.own_dates:
            return self.own_dates[0] - 1
        candidates = [n for n in self._before_grade() if not self.team or n < self.team]
        if not self.team:  # a team and a marker may follow unrecognised
            for is_telling in (_holds_extension, lambda cell: STATUS_SEPARATOR in cell):
                for column in candidates[-3:]:
                    if any(map(is_telling, self._cells(column))):
                        return column
        return candidates[-1] if candidates else None

    def find_team(self, download_names: Collection[str]) -> None:
        """Takes the column before the grade, or before the marker, for the teams if the download has its names."""
        names = set(map(squeeze, download_names)) - {""}
        for column in self._before_grade()[1:][-2:]:
            if not self.team and not names.isdisjoint(map(squeeze, self._cells(column))):
                self.team = column

    def identity(self) -> IdentityColumns:
        by_header = identity_columns(self._header)
        personal = range(self.identifier + 1, self.status or 0)  # none under blind marking
        keys = [self.identifier, *by_header.keys, *filter(self._is_key_column, personal[1:])]
        has_known_header = find_column(self._header, "fullname") is not None
        names = by_header.names if has_known_header else tuple(personal[:1])
        return IdentityColumns(keys=tuple(dict.fromkeys(keys)), names=names or by_header.names, team=self.team)

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self._rows]

    def _mostly(self, column: int, fits: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self._cells(column) if fits(cell)) > len(self._rows)

    def _before_grade(self) -> list[int]:
        """The columns between the identifier and the grade that hold anything."""
        return [n for n in range(self.identifier + 1, self.grade or 0) if any(self._cells(n))]

    def _is_time_column(self, column: int) -> bool:
        if self._mostly(column, lambda cell: cell in ("-", "'-") or _is_date(cell)):
            return True
        # A spreadsheet may have respelled the times.
        has_header = _TIME_HEADER.search(self._header[column]) is not None
        return has_header and self._mostly(column, lambda cell: not cell or re.search(r"\d|^-$", cell))

    def _is_key_column(self, column: int) -> bool:
        keys = list(filter(None, self._cells(column)))
        return bool(keys) and len(set(keys)) == len(keys) and all(map(_KEY.fullmatch, keys))

    def _find_maximum(self) -> int | None:
        """The last column of numbers that a time soon follows. Online text may be a number, but follows a time."""
        for column in reversed(range(self.identifier + 2, len(self._header.cells))):
            is_before_time = any(column < n <= column + 3 for n in self._times[-2:])
            if is_before_time and column - 1 not in self._times and self._mostly(column, _NUMBER.fullmatch):
                return column
        return None

    def _find_own_dates(self) -> list[int]:
        """The run of columns before the grade that are empty but for the dates of some students."""
        run: list[int] = []
        for column in range(self.identifier + 2, self.grade or 0):
            if all(map(_is_date, filter(None, self._cells(column)))):
                run.append(column)
            elif self._holds_anything(run):
                break
            else:
                run = []
        return run if self._holds_anything(run) else []

    def _holds_anything(self, columns: list[int]) -> bool:
        return any(any(self._cells(column)) for column in columns)


def _has_time(cell: str) -> bool:
    """Whether the cell holds a year and a clock, in whatever calendar and digits."""
    has_year = re.search(r"\d{4}", cell) is not None
    return has_year and len(re.findall(r"\d+", cell)) >= 4 and _CLOCK.search(cell) is not None


def _is_date(cell: str) -> bool:
    is_labelled = re.search(rf"\D[:：]|^\D*{STATUS_SEPARATOR}", cell)
    return _has_time(cell) and " " in cell and not is_labelled


def _holds_extension(cell: str) -> bool:
    return _has_time(cell) and not _is_date(cell)
