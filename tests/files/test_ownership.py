import pytest

from judge.files.cache import content_hash
from judge.files.ownership import OwnedFiles, remove_sealed, write_sealed

RECORD = [content_hash(b"ours")]


def test_only_a_file_that_is_as_recorded_is_removed(tmp_path):
    for name, data in {"same": b"ours", "edited": b"theirs", "unlisted": b"ours"}.items():
        (tmp_path / name).write_bytes(data)
    files = OwnedFiles(tmp_path, {"same": RECORD, "edited": RECORD, "gone": RECORD})
    for name in ("same", "edited", "unlisted", "gone"):
        files.remove(name)
    assert {path.name for path in tmp_path.iterdir()} == {"edited", "unlisted"}


def test_a_file_is_hashed_once(tmp_path):
    hashed = []

    def hasher(data):
        hashed.append(data)
        return content_hash(data)

    (tmp_path / "1.in").write_bytes(b"edited")
    files = OwnedFiles(tmp_path, {"1.in": RECORD}, hasher=hasher)
    assert not files.is_ours("1.in")
    assert files.make_room("1.in", RECORD[0]) == tmp_path / "1.kept.in"
    assert hashed == [b"edited"]


@pytest.mark.parametrize("follow_links", [False, True])
def test_a_link_is_ours_only_where_links_are_followed(tmp_path, follow_links):
    (tmp_path / "real").write_bytes(b"ours")
    (tmp_path / "link").symlink_to("real")
    assert OwnedFiles(tmp_path, {"link": RECORD}, follow_links=follow_links).is_ours("link") == follow_links


def test_a_renamed_page_loses_its_seal(tmp_path):
    write_sealed(tmp_path / "a.html", "page")
    (tmp_path / "copy.html").write_bytes((tmp_path / "a.html").read_bytes())
    for path in list(tmp_path.iterdir()):
        remove_sealed(path)
    assert [path.name for path in tmp_path.iterdir()] == ["copy.html"]
