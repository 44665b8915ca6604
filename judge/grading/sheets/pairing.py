"""Which row of a sheet is which student of a download.

A student is paired with a row only if that row fits nobody else as well, and no other row fits the student as well.
Ids decide. Names decide only where the two sides share no id, and then only if they are equal and unique.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from judge.grading.sheets.people import Person, squeeze, words
from judge.model.intake import Intake, Review, Student
from judge.model.text import counted

# These put numbers of their own into file names, which can equal another student's number by chance.
_PRIVATE_IDS = ("canvas", "moodle", "brightspace")

_Index = dict[str, list[Person]]


class Pairing:
    """`native` means that the sheet's first id column is known to hold the download's ids."""

    def __init__(self, intake: Intake, people: Sequence[Person], *, native: bool = False) -> None:
        self._intake = intake
        self._people = people
        self._native = native
        self.rows: dict[str, Person] = {}  # by student
        self.teams: dict[str, list[Person]] = {}
        self._taken: set[int] = set()
        self._doubts: dict[str, str] = {}
        self._contested: set[int] = set()
        ids = {student.id for student in intake.students}
        hits = Counter(n for person in people for n, key in enumerate(person.keys) if key in ids)
        self._lead = 0 if native else max(sorted(hits), key=hits.__getitem__, default=0)
        self._by_name = _index(people, lambda person: _rotations(person.name))
        self._find_teams()
        leading = _index(people, lambda person: person.keys[self._lead : self._lead + 1])
        self._pair(lambda student: self._vetted(student, leading.get(student.id, [])))
        # A number that is missing from the column of the other students' numbers is not looked for elsewhere.
        numbers_settled = bool(self.rows) or native
        by_key = _index(people, lambda person: map(_fold, person.keys[native and intake.source in _PRIVATE_IDS :]))

        def by_any_key(student: Student) -> list[Person]:
            keys = [*student.aliases, *([] if numbers_settled and student.id.isdigit() else [student.id])]
            return self._vetted(student, [person for key in keys for person in by_key.get(_fold(key), [])])

        self._pair(by_any_key)
        by_ids = len(self.rows)
        if not native and (intake.source == "brightspace" or not by_ids):
            self._pair(lambda student: [p for p in self._namesakes(student) if p.row.line not in self._taken])
        self._by_names = len(self.rows) - by_ids

    def absent(self) -> list[Person]:
        """Those in the sheet who are not in the download."""
        return [person for person in self._people if person.row.line not in self._taken]

    def is_in_doubt(self, person: Person) -> bool:
        """Whether an absent person may be one of the students who could not be told apart."""
        return person.row.line in self._contested

    def id_of(self, person: Person) -> str:
        """The person's id, of the same kind as those in the download if the sheet has such a column."""
        return (person.keys[self._lead] if person.keys else "") or person.id or person.name

    def merged(self, sheet: str, missing: str) -> Intake:
        """The intake with the sheet's names and ids, and each team replaced by its members, who join `rows`."""
        intake = self._intake
        review = list(intake.review)
        paths = {submission.student: submission.path for submission in intake.submissions}
        used = {student.id for student in intake.students if student.id not in self.teams}
        students: list[Student] = []
        members: dict[str, list[str]] = {}
        stripped = _index(self.absent(), lambda person: (key.lstrip("0") for key in person.keys))
        for student in intake.students:
            if team := self.teams.get(student.id):
                for person in team:
                    member = self.id_of(person) if self.id_of(person) not in used else f"{student.id}-{person.row.line}"
                    used.add(member)
                    members.setdefault(student.id, []).append(member)
                    folder = f"{person.name.replace('_', ' ')}_{member}_assignsubmission_file"
                    students.append(
                        _known(Student(id=member, folder=folder if student.folder and self._native else ""), person)
                    )
            elif student.id in self.rows:
                students.append(_known(student, self.rows[student.id]))
            else:
                students.append(student)
                review.append(
                    Review(paths.get(student.id, student.id), self._why(student, missing, stripped), student.id)
                )
        for team_id, names in members.items():
            self.rows.update(zip(names, self.teams[team_id], strict=True))
        if self._by_names:
            count = counted(self._by_names, "student")
            review.append(
                Review(sheet, f"has none of the download's ids for {count}, so equal and unique names were used")
            )
        submissions = [replace(s, student=m) for s in intake.submissions for m in members.get(s.student, [s.student])]
        review = [replace(item, student=members.get(item.student, [item.student])[0]) for item in review]
        return replace(intake, students=tuple(students), submissions=tuple(submissions), review=tuple(review))

    def _why(self, student: Student, missing: str, stripped: _Index) -> str:
        who = f"{student.name} ({student.id})" if student.name else student.id
        if doubt := self._doubts.get(student.id):
            return f"{who} {missing}: {doubt}"
        near = [p for p in self._namesakes(student) if p.row.line not in self._taken]
        if near := near or stripped.get(student.id.lstrip("0"), []):
            return f"{who} {missing}; line {near[0].row.line} has {near[0]}, but the ids differ"
        return f"{who} {missing}"

    def _find_teams(self) -> None:
        teams = _index(self._people, lambda person: [squeeze(person.team)])
        keys = {_fold(key) for person in self._people for key in person.keys}
        for student in self._intake.students if teams else ():
            if self._intake.source in _PRIVATE_IDS:
                labels = [] if self._namesakes(student) else [student.name]
            else:
                labels = [student.id, *student.aliases]
                labels = [] if keys.intersection(map(_fold, labels)) else labels
            team = next(filter(None, (teams.get(squeeze(label)) for label in labels)), [])
            if team and self._taken.isdisjoint(person.row.line for person in team):
                self.teams[student.id] = team
                self._taken.update(person.row.line for person in team)

    def _namesakes(self, student: Student) -> list[Person]:
        return self._by_name.get(squeeze(student.name or student.id), [])

    def _vetted(self, student: Student, found: list[Person]) -> list[Person]:
        """The rows that have the student's id, unless their names show that the id is somebody else's."""
        source = self._intake.source
        if self._native and source != "moodle":  # where a team's number can equal a participant's
            return found
        fitting = [person for person in found if _compatible(student.name, person.name)]
        if found and not fitting and (source in _PRIVATE_IDS or self._namesakes(student)):
            self._doubts[student.id] = f"line {found[0].row.line} has that id, but for {found[0].name}"
            return []
        return fitting or found

    def _pair(self, candidates: Callable[[Student], list[Person]]) -> None:
        suitors: dict[int, list[tuple[Student, Person | None]]] = defaultdict(list)
        for student in self._intake.students:
            if student.id in self.rows or student.id in self.teams:
                continue
            found = {person.row.line: person for person in candidates(student)[:50]}
            if len(found) > 1:
                self._doubts[student.id] = f"lines {', '.join(map(str, sorted(found)))} fit equally well"
            self._contested.update(found)
            for line, person in found.items():
                suitors[line].append((student, person if len(found) == 1 else None))
        for line, pairs in suitors.items():
            student, only = pairs[0]
            if only and len(pairs) == 1 and line not in self._taken:
                self.rows[student.id] = only
                self._taken.add(line)
            else:
                self._doubts.update(
                    (student.id, f"line {line} fits another student too") for student, only in pairs if only
                )


def _known(student: Student, person: Person) -> Student:
    aliases = dict.fromkeys(key for key in (*student.aliases, *person.keys) if key and key != student.id)
    return replace(student, name=person.name or student.name, aliases=tuple(aliases))


def _index(people: Iterable[Person], keys: Callable[[Person], Iterable[str]]) -> _Index:
    index: _Index = {}
    for person in people:
        for key in set(keys(person)) - {""}:
            index.setdefault(key, []).append(person)
    return index


def _fold(key: str) -> str:
    return unicodedata.normalize("NFC", key).casefold().strip()


def _rotations(name: str) -> list[str]:
    """The name with each of its words first, since "First Last", "Last, First" and "lastfirst" are all in use."""
    parts = words(name[:200])
    return ["".join(parts[n:] + parts[:n]) for n in range(len(parts))]


def _compatible(one: str, other: str) -> bool:
    """Whether two names could be one person's: one is missing, or they have a word in common."""
    a, b = words(one), words(other)
    return (
        not a
        or not b
        or any(word in "".join(b) for word in a if word[1:])
        or any(word in "".join(a) for word in b if word[1:])
        or a == b
    )
