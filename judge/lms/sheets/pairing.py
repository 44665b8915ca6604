"""Which row of a sheet is which student of a download.

A student is paired with a row only if that row fits nobody else as well, and no other row fits the student as well.
Ids decide. Names decide only where the two sides share no id, and then only if they are equal and unique.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judge.lms.downloads.moodle import feedback_folder
from judge.lms.sheets.people import Person, index_people, squeeze, words
from judge.lms.sheets.typed_ids import without_mistyped_ids
from judge.model.intake import Intake, Review, Student
from judge.model.text import counted, folded

# These put numbers of their own into file names, which can equal another student's number by chance.
_PRIVATE_IDS = ("canvas", "moodle", "brightspace")

_Index = dict[str, list[Person]]


class Pairing:
    """`native` means that the sheet's first id column is known to hold the download's ids."""

    def __init__(self, intake: Intake, people: Sequence[Person], *, native: bool = False) -> None:
        self._intake = intake = without_mistyped_ids(intake, people)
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
        self._by_name = index_people(people, lambda person: _rotations(person.name))
        self._find_teams()
        leading = index_people(people, lambda person: person.keys[self._lead : self._lead + 1])
        self._pair(lambda student: self._vetted(student, leading.get(student.id, [])))
        # A number that is missing from the column of the other students' numbers is not looked for elsewhere.
        numbers_settled = bool(self.rows) or native
        by_key = index_people(
            people, lambda person: map(folded, person.keys[native and intake.source in _PRIVATE_IDS :])
        )

        def by_any_key(student: Student) -> list[Person]:
            own = [] if numbers_settled and student.id.isdigit() else by_key.get(folded(student.id), [])
            lent = [person for key in student.aliases for person in by_key.get(folded(key), [])]
            return self._vetted(student, own) + self._vetted(student, lent, private=False)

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
        """The intake with the sheet's names and ids, and each team replaced by its members, who join `rows`.

        `missing` says what it means for a student to have no row. New review items follow the old ones.
        """
        intake = self._intake
        paths = {submission.student: submission.path for submission in intake.submissions}
        members = self._members()
        stripped = index_people(self.absent(), lambda person: (key.lstrip("0") for key in person.keys))
        review = [replace(r, student=members[r.student][0].id) if r.student in members else r for r in intake.review]
        students: list[Student] = []
        for student in intake.students:
            if student.id in members:
                students += members[student.id]
            elif student.id in self.rows:
                person = self.rows[student.id]
                students.append(_known(student, person))
                if intake.source == "gradescope" and not _compatible(student, person, intake.source):
                    reason = f"is from {student.name}, and was taken for {person}; students type their own ids"
                    review.append(Review(paths.get(student.id, student.id), reason, student.id))
            else:
                # If the worksheet does not confirm the number, Moodle could give this page to somebody else.
                students.append(replace(student, folder="") if self._native else student)
                reason = self._why(student, missing, stripped)
                review.append(Review(paths.get(student.id, student.id), reason, student.id))
        for team, found in members.items():
            self.rows.update(zip((member.id for member in found), self.teams[team], strict=True))
        if not self.rows and len(intake.students) > 1:
            review.insert(len(intake.review), Review(sheet, "matches no student at all; is it the right sheet?"))
        if self._by_names:
            count = counted(self._by_names, "student")
            review.append(Review(sheet, f"lacks the download's ids, so equal and unique names paired {count}"))
        if members and not self._native:
            count = counted(len(members), "team")
            review.append(Review(sheet, f"names the members of {count} that handed in work; each has the team's mark"))
        submissions = [s for s in intake.submissions if s.student not in members]
        submissions += [replace(s, student=m.id) for s in intake.submissions for m in members.get(s.student, [])]
        return replace(intake, students=tuple(students), submissions=tuple(submissions), review=tuple(review))

    def _members(self) -> dict[str, list[Student]]:
        used = {student.id for student in self._intake.students if student.id not in self.teams}
        members: dict[str, list[Student]] = {}
        for team, people in self.teams.items():
            for person in people:
                key = self.id_of(person)
                folder = feedback_folder(person.name, key) if self._native else ""
                key = f"{key} ({team}, line {person.row.line})" if key in used else key
                used.add(key)
                members.setdefault(team, []).append(_known(Student(id=key, folder=folder), person))
        return members

    def _why(self, student: Student, missing: str, stripped: _Index) -> str:
        who = f"{student.name} ({student.id})" if student.name else student.id
        if doubt := self._doubts.get(student.id):
            return f"{who} {missing}: {doubt}"
        near = [p for p in self._namesakes(student) if p.row.line not in self._taken]
        if near := near or stripped.get(student.id.lstrip("0"), []):
            lines = " and ".join(f"line {person.row.line} has {person}" for person in near[:3])
            return f"{who} {missing}; {lines}, but the ids differ"
        return f"{who} {missing}"

    def _find_teams(self) -> None:
        """A name that is no person's but a team's, none of whose members handed in work of their own."""
        teams = index_people(self._people, lambda person: [squeeze(person.team)])
        students = self._intake.students if teams else ()
        if self._intake.source in _PRIVATE_IDS:
            labels = {student.id: [student.name] for student in students}
            own = {student.id: self._namesakes(student) for student in students}
        else:
            by_key = index_people(self._people, lambda person: map(folded, person.keys))
            labels = {student.id: [student.id, *student.aliases] for student in students}
            own = {key: [p for label in labels[key] for p in by_key.get(folded(label), [])] for key in labels}
        busy = {person.row.line for people in own.values() for person in people}
        for student in students:
            team = next(filter(None, (teams.get(squeeze(label)) for label in labels[student.id])), [])
            lines = {person.row.line for person in team}
            if team and not own[student.id] and busy.isdisjoint(lines) and self._taken.isdisjoint(lines):
                self.teams[student.id] = team
                self._taken |= lines

    def _namesakes(self, student: Student) -> list[Person]:
        return self._by_name.get(squeeze(student.name or student.id), [])

    def _vetted(self, student: Student, found: list[Person], *, private: bool = True) -> list[Person]:
        """The rows that have the student's id, unless their names show that the id is somebody else's."""
        source = self._intake.source
        if self._native and source != "moodle":  # where a team's number can equal a participant's
            return found
        fitting = [person for person in found if _compatible(student, person, source)]
        namesakes, private = self._namesakes(student), private and source in _PRIVATE_IDS
        if private and namesakes:  # a shared word is too little where another row has the very name
            fitting = [person for person in fitting if person in namesakes or not person.name]
        if found and not fitting and (private or namesakes):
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


def _rotations(name: str) -> list[str]:
    """The name with each of its words first, since "First Last", "Last, First" and "lastfirst" are all in use."""
    parts = words(name[:200])
    return ["".join(parts[n:] + parts[:n]) for n in range(len(parts))]


def _compatible(student: Student, person: Person, source: str) -> bool:
    """Whether two names could be one person's: one is missing, or they have a word in common."""
    ours, theirs = words(student.name), words(person.name)
    long = tuple(word for word in theirs if word[1:])
    if not ours or not theirs or "".join(ours) in _rotations(person.name) or set(ours) & set(long):
        return True
    # Canvas runs a name's words together.
    return source == "canvas" and any(word.startswith(long) or word.endswith(long) for word in ours)
