"""Works out which row of a sheet is which student of a download.

A student is paired with a row only if that row fits nobody else as well, and no other row fits the student as well.
Ids decide. Names decide only where the two sides share no id, and then only if they are equal and unique.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judge.grading.lookup import index_by
from judge.lms.downloads.moodle import feedback_folder
from judge.lms.sheets.people import SheetPerson, index_by_key, is_same_name, name_orders, names_compatible, squeeze
from judge.model.intake import Intake, Review, Student
from judge.model.text import counted, folded

# These put internal ids into file names, which can equal another student's number by chance.
_WITH_INTERNAL_IDS = ("canvas", "moodle", "brightspace")
_ALIKE_TEAMS = "another team has nearly the same name; rename one of them"
_MAX_CANDIDATES = 50  # rows for one student


class Pairing:
    """Pairs a download's students with a sheet's people: teams first, then by id, by any other key, and by name.

    `same_lms` means that both come from one LMS, so that the sheet's first id column holds the download's ids.
    """

    def __init__(self, intake: Intake, people: Sequence[SheetPerson], *, same_lms: bool = False) -> None:
        self._by_key = index_by_key(people)
        self._by_name = index_by(people, lambda person: name_orders(person.name))
        self._intake = self._correct_typed_ids(intake) if intake.source == "gradescope" else intake
        self._people = people
        self._same_lms = same_lms
        self._has_internal_ids = intake.source in _WITH_INTERNAL_IDS
        # Without its worksheet, only a name can show that Moodle's folders are not those of teams.
        self._may_be_teams = (
            intake.source == "moodle" and not same_lms and not any(map(self._namesakes, intake.students))
        )
        self._id_column = 0 if same_lms else self._likeliest_id_column()  # an index into each person's keys

        self.paired: dict[str, SheetPerson] = {}  # by student id
        self._teams: dict[str, list[SheetPerson]] = {}  # by the team's id in the download
        self._doubts: dict[str, str] = {}  # by student id: why no row was chosen
        self._taken_lines: set[int] = set()
        self._candidate_lines: set[int] = set()

        self._pair_teams()
        self._pair_by_id_column()
        self._pair_by_any_key()
        paired_by_id = len(self.paired)
        if not same_lms and (intake.source == "brightspace" or not paired_by_id):
            self._pair(self._unpaired_namesakes)
        self._paired_by_name = len(self.paired) - paired_by_id

    def absent(self) -> list[SheetPerson]:
        """Returns those in the sheet who are not in the download."""
        return [person for person in self._people if person.row.line not in self._taken_lines]

    def is_in_doubt(self, person: SheetPerson) -> bool:
        """Tells whether an absent person may be one of the students who could not be told apart."""
        return person.row.line in self._candidate_lines

    def id_of(self, person: SheetPerson) -> str:
        """Returns the person's id, of the same kind as those in the download if the sheet has such a column."""
        if person.keys and person.keys[self._id_column]:
            return person.keys[self._id_column]
        return person.id or person.name

    def merge(self, sheet: str, missing: str) -> Intake:
        """Returns the intake with the sheet's names and ids, and with each team's members in the team's place.

        The members are added to `paired`. `missing` says what it means for a student to have no row in the file
        named `sheet`. New review items follow the old ones.
        """
        members = self._team_members()
        students, about_students = self._merged_students(members, missing)
        for team, people in self._teams.items():
            for member, person in zip(members[team], people, strict=True):
                self.paired[member.id] = person

        submissions = [work for work in self._intake.submissions if work.student not in members]
        for work in self._intake.submissions:
            submissions += [replace(work, student=member.id) for member in members.get(work.student, [])]

        first_members = {team: members[team][0].id for team in members}
        review = [replace(item, student=first_members.get(item.student, item.student)) for item in self._intake.review]
        if not self.paired and len(self._intake.students) > 1:
            review.append(Review(sheet, "matches no student at all; is it the right sheet?"))
        review += about_students
        if self._paired_by_name:
            count = counted(self._paired_by_name, "student")
            review.append(Review(sheet, f"lacks the download's ids, so equal and unique names paired {count}"))
        if members and not self._same_lms:
            count = counted(len(members), "team")
            review.append(Review(sheet, f"names the members of {count} that handed in work; each has the team's mark"))
        return replace(self._intake, students=tuple(students), submissions=tuple(submissions), review=tuple(review))

    def _correct_typed_ids(self, intake: Intake) -> Intake:
        """Makes a student's e-mail address their id, where the two are on different rows of the sheet.

        In Gradescope students type their own id, and can type a classmate's. The address is their account.
        """
        paths = {work.student: work.path for work in intake.submissions}
        new_ids: dict[str, str] = {}
        students, notes = [], []
        for student in intake.students:
            address = next((alias for alias in student.aliases if "@" in alias), "")
            typed, account = self._with_key(student.id), self._with_key(address)
            if typed and account and not any(person in typed for person in account):
                new_ids[student.id] = address
                reason = f"gives the id of {typed[0]}, but the account of {account[0]}, so the e-mail address is the id"
                notes.append(Review(paths.get(student.id, student.id), reason, address))
                student = replace(student, id=address, aliases=())
            students.append(student)
        submissions = [replace(work, student=new_ids.get(work.student, work.student)) for work in intake.submissions]
        review = [replace(item, student=new_ids.get(item.student, item.student)) for item in intake.review]
        return replace(intake, students=tuple(students), submissions=tuple(submissions), review=(*review, *notes))

    def _likeliest_id_column(self) -> int:
        """Returns the first of the id columns that hold most of the download's ids."""
        ids = {student.id for student in self._intake.students}
        hits: Counter[int] = Counter()
        for person in self._people:
            hits.update(column for column, key in enumerate(person.keys) if key in ids)
        return max(sorted(hits), key=lambda column: hits[column], default=0)

    def _pair_teams(self) -> None:
        """Takes a student for a team if they are named as one, are no person, and no member handed in own work."""
        if not any(person.team for person in self._people):
            return
        by_spelling = index_by(self._people, lambda person: [folded(person.team)])
        by_letters = index_by(self._people, lambda person: [squeeze(person.team)])
        lines_with_work: set[int] = set()
        possible_teams: dict[str, list[SheetPerson]] = {}
        for student in self._intake.students:
            if self._has_internal_ids:
                labels = [student.name]
                individuals = self._namesakes(student)
                if self._same_lms:  # a team may be named for a member
                    individuals = [person for person in individuals if person.id == student.id]
            else:
                labels = [student.id, *student.aliases]
                individuals = [person for label in labels for person in self._with_key(label)]
            lines_with_work.update(person.row.line for person in individuals)
            named = [by_spelling.get(folded(label)) or by_letters.get(squeeze(label)) for label in labels]
            people = next(filter(None, named), [])
            if individuals or not people:
                continue
            if len({folded(person.team) for person in people}) > 1:
                self._doubts[student.id] = _ALIKE_TEAMS
            else:
                possible_teams[student.id] = people
        self._accept_teams(possible_teams, lines_with_work)

    def _accept_teams(self, possible_teams: dict[str, list[SheetPerson]], lines_with_work: set[int]) -> None:
        claims = Counter(person.row.line for people in possible_teams.values() for person in people)
        for team, people in possible_teams.items():
            lines = {person.row.line for person in people}
            if any(claims[line] > 1 for line in lines):
                self._doubts[team] = _ALIKE_TEAMS
            elif lines.isdisjoint(lines_with_work):
                self._teams[team] = people
                self._taken_lines |= lines

    def _pair_by_id_column(self) -> None:
        by_id = index_by(self._people, lambda person: person.keys[self._id_column : self._id_column + 1])

        def candidates(student: Student) -> list[SheetPerson]:
            return self._confirm_by_name(student, by_id.get(student.id, []), internal_id=self._has_internal_ids)

        self._pair(candidates)

    def _pair_by_any_key(self) -> None:
        """Looks for each student's id and aliases in all id columns, whatever their capitals."""
        by_key = self._by_key
        if self._same_lms and self._has_internal_ids:  # those in the first column could equal an alias by chance
            by_key = index_by(self._people, lambda person: map(folded, person.keys[1:]))
        id_column_is_known = bool(self.paired) or self._same_lms

        def candidates(student: Student) -> list[SheetPerson]:
            found = []
            # A number that is missing from the column of the other students' numbers is not looked for elsewhere.
            if not (id_column_is_known and student.id.isdigit()):
                with_id = by_key.get(folded(student.id), [])
                found += self._confirm_by_name(student, with_id, internal_id=self._has_internal_ids)
            with_alias = [person for alias in student.aliases for person in by_key.get(folded(alias), [])]
            return found + self._confirm_by_name(student, with_alias, internal_id=False)

        self._pair(candidates)

    def _pair(self, candidates: Callable[[Student], list[SheetPerson]]) -> None:
        """Pairs each remaining student who has just one candidate, unless that row fits another student too."""
        students_by_line: defaultdict[int, list[str]] = defaultdict(list)
        only_candidates: dict[str, SheetPerson] = {}  # by student id
        for student in self._intake.students:
            if student.id in self.paired or student.id in self._teams:
                continue
            people = candidates(student)[:_MAX_CANDIDATES]
            lines = sorted({person.row.line for person in people})
            self._candidate_lines.update(lines)
            for line in lines:
                students_by_line[line].append(student.id)
            if len(lines) == 1:
                only_candidates[student.id] = people[0]
            elif lines:
                self._doubts[student.id] = f"lines {', '.join(map(str, lines))} fit equally well"

        for student_id, person in only_candidates.items():
            line = person.row.line
            if len(students_by_line[line]) > 1 or line in self._taken_lines:
                self._doubts[student_id] = f"line {line} fits another student too"
            else:
                self.paired[student_id] = person
                self._taken_lines.add(line)

    def _confirm_by_name(self, student: Student, found: list[SheetPerson], *, internal_id: bool) -> list[SheetPerson]:
        """Returns the rows found by a student's id, unless their names show that the id is somebody else's."""
        source = self._intake.source
        if self._same_lms and source != "moodle":  # where a team's number can equal a participant's
            return found
        fitting = [person for person in found if names_compatible(student.name, person.name, source)]
        if internal_id and self._may_be_teams and student.name:
            fitting = [person for person in fitting if not person.name or is_same_name(student.name, person.name)]
        namesakes = self._namesakes(student)
        if internal_id and namesakes:  # a shared word is too little where another row has the very name
            fitting = [person for person in fitting if person in namesakes or not person.name]
        if found and not fitting and (internal_id or namesakes):
            self._doubts[student.id] = f"line {found[0].row.line} has that id, but for {found[0].name}"
            return []
        return fitting or found

    def _with_key(self, key: str) -> list[SheetPerson]:
        return self._by_key.get(folded(key), [])

    def _namesakes(self, student: Student) -> list[SheetPerson]:
        return self._by_name.get(squeeze(student.name or student.id), [])

    def _unpaired_namesakes(self, student: Student) -> list[SheetPerson]:
        return [person for person in self._namesakes(student) if person.row.line not in self._taken_lines]

    def _team_members(self) -> dict[str, list[Student]]:
        """Makes a student of each member of each team, with an id that nobody else has."""
        used_ids = {student.id for student in self._intake.students if student.id not in self._teams}
        members: dict[str, list[Student]] = {team: [] for team in self._teams}
        for team, people in self._teams.items():
            for person in people:
                member_id = self.id_of(person)
                folder = feedback_folder(person.name or "Participant", member_id) if self._same_lms else ""
                if member_id in used_ids:
                    member_id = f"{member_id} ({team}, line {person.row.line})"
                used_ids.add(member_id)
                members[team].append(_with_details(Student(id=member_id, folder=folder), person))
        return members

    def _merged_students(self, members: dict[str, list[Student]], missing: str) -> tuple[list[Student], list[Review]]:
        """Returns the class, and a review item for each student who has no row or a doubtful one."""
        source = self._intake.source
        paths = {work.student: work.path for work in self._intake.submissions}
        absent_by_unpadded_id = index_by(self.absent(), lambda person: [key.lstrip("0") for key in person.keys])
        students, review = [], []
        for student in self._intake.students:
            path = paths.get(student.id, student.id)
            if student.id in members:
                students += members[student.id]
            elif student.id in self.paired:
                person = self.paired[student.id]
                students.append(_with_details(student, person))
                if source == "gradescope" and not names_compatible(student.name, person.name, source):
                    reason = f"is from {student.name}, and was taken for {person}; students type their own ids"
                    review.append(Review(path, reason, student.id))
            else:
                # If the worksheet does not confirm the number, Moodle could give this page to somebody else.
                is_unconfirmed = self._same_lms or bool(members) or (self._may_be_teams and student.id in self._doubts)
                students.append(replace(student, folder="") if is_unconfirmed else student)
                near_ids = absent_by_unpadded_id.get(student.id.lstrip("0"), [])
                review.append(Review(path, self._explain_unpaired(student, missing, near_ids), student.id))
        return students, review

    def _explain_unpaired(self, student: Student, missing: str, near_ids: list[SheetPerson]) -> str:
        """Says why a student has no row. `near_ids` are the people whose ids differ only by leading zeros."""
        who = f"{student.name} ({student.id})" if student.name else student.id
        if student.id in self._doubts:
            return f"{who} {missing}: {self._doubts[student.id]}"
        near = self._unpaired_namesakes(student) or near_ids
        if near:
            lines = " and ".join(f"line {person.row.line} has {person}" for person in near[:3])
            return f"{who} {missing}; {lines}, but the ids differ"
        return f"{who} {missing}"


def _with_details(student: Student, person: SheetPerson) -> Student:
    """Gives the student the row's name, and the row's ids as further aliases."""
    keys = dict.fromkeys((*student.aliases, *person.keys))
    aliases = tuple(key for key in keys if key and key != student.id)
    return replace(student, name=person.name or student.name, aliases=aliases)
