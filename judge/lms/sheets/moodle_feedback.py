"""Writes the archive for Moodle's "Upload multiple feedback files in a zip"."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.files.writing import write_file
from judge.model.intake import Student


def write_feedback_zip(path: Path, students: Sequence[Student], pages: Mapping[str, Path]) -> None:
    """Packs each page into its student's folder, if Moodle's download had one. The same pages give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for student in students:
            if student.folder and student.id in pages:
                # Moodle skips a name that starts with a dot or a tilde.
                folder = student.folder.replace("/", " ").replace("\\", " ").lstrip(".~")
                member = zipfile.ZipInfo(f"{folder}/feedback.html")
                member.external_attr = 0o100644 << 16
                archive.writestr(member, pages[student.id].read_bytes(), zipfile.ZIP_DEFLATED)
    write_file(path, packed.getvalue())
