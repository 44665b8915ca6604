"""Works out which students of different assignments are one person.

The roster decides first. Then two are one if they share a key and nothing speaks against it. Moodle's numbers may
change with the assignment, so they count only together with an equal and unique name. Names alone join nobody.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from judge.grading.lookup import index_by
from judge.lms.sheets.pairing import Pairing
from judge.lms.sheets.people import SheetPerson, name_orders, names_compatible, read_roster
from judge.lms.sheets.table import Sheet
from judge.model.intake import Intake, Review, Student
from judge.model.term import AssignmentScore, GradedAssignment, TermStudent
from judge.model.text import counted, folded, listed

_REMEDY = "if they are one person, give --roster with a row that has their name and each of their ids"


class _Entry(Struct, eq=False):
    """A student in one assignment."""

    assignment: int
    score: AssignmentScore
    id: str  # folded, like the keys
    keys: frozenset[str]  # those that last for the term, and that no classmate has
    unique_name: str  # empty if there is none, or a classmate has it too
    person: SheetPerson | None  # in the roster

    @property
    def student(self) -> Student:
        return self.score.student


class _Joined(Struct, eq=False):
    """The entries of one person."""

    entries: list[_Entry]
    person: SheetPerson | None


def join_students(
    assignments: Sequence[GradedAssignment], roster: Sheet | None
) -> tuple[list[TermStudent], list[Review]]:
    """Everybody in an assignment or in the roster, by id, and the doubts about who is who."""
    ids = {score.student.id for assignment in assignments for score in assignment.scores}
    # A team's members were told apart when it was graded.
    people = [replace(person, team="") for person in read_roster(roster, ids)] if roster else []
    review = list(roster.review) if roster else []
    entries = []
    by_name = []
    for index, assignment in enumerate(assignments):
        paired = _pair(assignment, people) if people else {}
        if people and assignment.source == "moodle":
            assignment, paired = _pair_rest_by_name(assignment, people, paired)
        own = _entries(index, assignment, paired)
        if count := sum(entry.keys.isdisjoint(map(folded, entry.person.keys)) for entry in own if entry.person):
            by_name.append(f"{counted(count, 'student')} in {assignment.name}")
        entries += own
    if roster and by_name:
        reason = f"lacks the downloads' lasting ids, so equal and unique names paired {listed(by_name)}"
        review.append(Review(roster.path.name, reason))

    groups, unsure = _group(entries)
    present = {group.person.row.line for group in groups if group.person}
    groups += [_Joined([], person) for person in people if person.row.line not in present]
    students = _identities(groups, assignments)
    in_doubt: set[_Joined] = set()
    for what, alike in _doubts(groups, unsure, students):
        in_doubt.update(alike)
        rows = [f"{students[group].id} in {_places(group, assignments)}" for group in alike]
        review.append(Review("", f"{what}, and were kept apart: {listed(rows)}; {_REMEDY}", students[alike[0]].id))

    joined = []
    for group in groups:
        if roster and not group.person:
            reason = f"is in {_places(group, assignments)}, but matches no single row of the roster"
            review.append(Review(roster.path.name, reason, students[group].id))
        scores: list[AssignmentScore | None] = [None] * len(assignments)
        for entry in group.entries:
            scores[entry.assignment] = entry.score
        joined.append(TermStudent(student=students[group], scores=tuple(scores), in_doubt=group in in_doubt))
    return sorted(joined, key=lambda each: each.student.id), review


def _pair(assignment: GradedAssignment, people: Sequence[SheetPerson]) -> dict[str, SheetPerson]:
    """Pairs as `grade` does, except that an id alone does not outweigh a wholly different name."""
    students = tuple(score.student for score in assignment.scores)
    paired = Pairing(Intake(source=assignment.source, students=students, submissions=()), people).paired
    for student in students:
        person = paired.get(student.id)
        if person and not _names_agree(student.name, person.name):
            shared = set(map(folded, (student.id, *student.aliases))).intersection(map(folded, person.keys))
            if not _is_proof(shared):
                del paired[student.id]
    return paired


def _pair_rest_by_name(
    assignment: GradedAssignment, people: Sequence[SheetPerson], paired: dict[str, SheetPerson]
) -> tuple[GradedAssignment, dict[str, SheetPerson]]:
    """Pairs those whom Moodle gave only a number and a name, even if another's number is their roster id by chance.

    The grading may then have added the same person from the roster, as one who handed in nothing. That score goes.
    """
    with_work = [score.student for score in assignment.scores if score.handed_in or score.points]
    taken = {paired[student.id].row.line for student in with_work if student.id in paired}
    names = Counter(_plain_name(student.name) for student in with_work)
    by_name = index_by(people, lambda person: [_plain_name(person.name)])
    found = {}
    for student in with_work:
        name = _plain_name(student.name)
        namesakes = by_name.get(name, [])
        is_unknown = student.id not in paired and not student.aliases
        if is_unknown and names[name] == len(namesakes) == 1 and namesakes[0].row.line not in taken:
            found[student.id] = namesakes[0]
    lines = {person.row.line for person in found.values()}
    replaced = {student for student, person in paired.items() if person.row.line in lines}
    scores = tuple(score for score in assignment.scores if score.student.id not in replaced)
    return replace(assignment, scores=scores), paired | found


def _entries(index: int, assignment: GradedAssignment, paired: dict[str, SheetPerson]) -> list[_Entry]:
    students = [score.student for score in assignment.scores]
    lasting = [_lasting_keys(student, assignment.source) for student in students]
    holders = Counter(key for keys in lasting for key in keys)
    names = Counter(_plain_name(student.name) for student in students)
    entries = []
    for score, keys in zip(assignment.scores, lasting, strict=True):
        student = score.student
        own_id, name = folded(student.id), _plain_name(student.name)
        own_keys = frozenset(key for key in keys if holders[key] == 1 or key == own_id)
        entries.append(_Entry(index, score, own_id, own_keys, name if names[name] == 1 else "", paired.get(student.id)))
    return entries


def _lasting_keys(student: Student, source: str) -> set[str]:
    keys = set(map(folded, student.aliases))
    may_be_moodle = source == "moodle" or (not source and student.name != "")
    if not (may_be_moodle and student.id.isdecimal()):
        keys.add(folded(student.id))
    return keys


@lru_cache(maxsize=1 << 16)
def _plain_name(name: str) -> str:
    """The same for "First Last" and "Last, First"."""
    return min(name_orders(name), default="")


def _names_agree(one: str, other: str) -> bool:
    if one == other:
        return True
    # Canvas runs a name's words together.
    return any(names_compatible(a, b, "" if " " in a else "canvas") for a, b in ((one, other), (other, one)))


def _is_proof(shared_keys: Iterable[str]) -> bool:
    """Whether two who share these keys are one person whatever their names."""
    keys = list(shared_keys)
    return len(keys) > 1 or any("@" in key for key in keys)


def _is_same(one: _Entry, other: _Entry) -> bool:
    """Whether two entries that have a key or an id in common are one person."""
    if one.person and other.person:
        return one.person is other.person
    shared = one.keys & other.keys
    has_same_name = one.unique_name != "" and one.unique_name == other.unique_name
    if not shared:
        return has_same_name and not (one.keys and other.keys)
    if has_same_name or _is_proof(shared):
        return True
    addresses_differ = all(any("@" in key for key in entry.keys) for entry in (one, other))
    return not addresses_differ and _names_agree(one.student.name, other.student.name)


def _group(entries: list[_Entry]) -> tuple[list[_Joined], list[tuple[_Entry, _Entry]]]:
    """Joins the entries. Also returns the pairs that were kept apart although they may be one person."""
    on_roster: dict[int, _Joined] = {}
    group_of: dict[_Entry, _Joined] = {}
    for entry in entries:
        group = _Joined([], entry.person)
        if entry.person:
            group = on_roster.setdefault(entry.person.row.line, group)
        group.entries.append(entry)
        group_of[entry] = group

    unsure = []
    # An id that is spelled alike goes before one that differs in its capitals, and both before an alias.
    by_id = index_by(entries, lambda entry: [entry.student.id])
    by_key = index_by(entries, lambda entry: (entry.id, *entry.keys))
    for sharing in (*by_id.values(), *by_key.values()):
        for one, other in combinations(sharing, 2):
            first, second = group_of[one], group_of[other]
            if first is second or one.assignment == other.assignment or (first.person and second.person):
                continue
            is_same = _is_same(one, other)
            if is_same and _can_merge(first, second):
                first.entries += second.entries
                first.person = first.person or second.person
                group_of.update(dict.fromkeys(second.entries, first))
            elif is_same or one.keys & other.keys or not (one.keys or one.student.name):
                unsure.append((one, other))
    return list(dict.fromkeys(group_of.values())), unsure


def _can_merge(first: _Joined, second: _Joined) -> bool:
    """Nobody is twice in one assignment, and an entry without a name does not join two people who share an id."""
    for one in first.entries:
        for other in second.entries:
            if one.assignment == other.assignment or (one.keys & other.keys and not _is_same(one, other)):
                return False
    return True


def _identities(groups: list[_Joined], assignments: Sequence[GradedAssignment]) -> dict[_Joined, Student]:
    """Gives each person an id that nobody else has. Those on the roster choose first."""
    students = {}
    taken: set[str] = set()
    for group in sorted(groups, key=lambda group: group.person is None):
        group.entries.sort(key=lambda entry: entry.assignment)
        student = _identity(group)
        wanted = student.id
        while student.id in taken:
            place = assignments[group.entries[0].assignment].name if group.entries else "roster"
            student = replace(student, id=f"{wanted} ({place})" if student.id == wanted else f"{student.id}+")
        taken.add(student.id)
        students[group] = student
    return students


def _identity(group: _Joined) -> Student:
    """The roster's id and name, or else the first id that lasts and the latest name."""
    person, entries = group.person, group.entries
    keys = list(filter(None, person.keys)) if person else []
    keys += [entry.student.id for entry in entries if entry.id in entry.keys]
    keys += [alias for entry in entries for alias in entry.student.aliases if folded(alias) in entry.keys]
    names = [person.name] if person else []
    names += [entry.student.name for entry in reversed(entries)]
    name = next(filter(None, names), "")
    fallback = entries[0].student.id if entries else name
    return Student(id=keys[0] if keys else fallback, name=name, aliases=tuple(dict.fromkeys(keys)))


def _doubts(
    groups: list[_Joined], unsure: list[tuple[_Entry, _Entry]], students: dict[_Joined, Student]
) -> list[tuple[str, list[_Joined]]]:
    """The rows that may be one person's, each time with what they have in common."""
    group_of = {entry: group for group in groups for entry in group.entries}
    sharing: defaultdict[str, list[_Joined]] = defaultdict(list)
    for one, other in unsure:
        if group_of[one] is not group_of[other]:
            sharing[min(one.keys & other.keys, default=one.id)] += [group_of[one], group_of[other]]
    for group in groups:  # a row of the roster that was refused for its name
        if not group.entries:
            sharing[folded(students[group].id)].append(group)
    for group in groups:
        if not group.person:
            for key in sharing.keys() & {key for entry in group.entries for key in entry.keys}:
                sharing[key].append(group)
    doubts = [(f"several have the id {key}", list(dict.fromkeys(alike))) for key, alike in sharing.items()]

    for namesakes in index_by(groups, lambda group: [_plain_name(students[group].name)]).values():
        pairs = [pair for pair in combinations(namesakes, 2) if _may_be_one(*pair)]
        alike = list(dict.fromkeys(group for pair in pairs for group in pair))
        doubts.append((f"several are named {students[namesakes[0]].name}", alike))
    return [(what, alike) for what, alike in doubts if len(alike) > 1]


def _may_be_one(first: _Joined, second: _Joined) -> bool:
    """Not if the roster has both, or if both have work in one assignment."""
    if first.person and second.person:
        return False
    with_work = {entry.assignment for entry in first.entries if entry.score.handed_in}
    return with_work.isdisjoint(entry.assignment for entry in second.entries if entry.score.handed_in)


def _places(group: _Joined, assignments: Sequence[GradedAssignment]) -> str:
    return " and ".join(assignments[entry.assignment].name for entry in group.entries) or "the roster"
