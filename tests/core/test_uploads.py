import pytest

from dual_bridge.core.prompt import Attachment
from dual_bridge.core.uploads import FileLimits, check_files

MB = 1024 * 1024
LIMITS = FileLimits(types=(".PDF", "image/*"), max_files=2, max_file_mb=20, max_image_mb=10)


def file(name, size=1, media_type="application/octet-stream"):
    return Attachment(name=name, path=f"/{name}", size=size, sha256="", media_type=media_type)


def test_files_at_the_limits_are_taken():
    files = [file("a.Pdf", 20 * MB), file("b.png", 10 * MB, "image/png")]
    assert check_files(files, LIMITS, "Site") is None
    assert check_files([], FileLimits(), "Site") is None


@pytest.mark.parametrize(
    ("files", "limits", "words"),
    [
        ([file("a.pdf"), file("b.zip")], LIMITS, "Site does not take b.zip"),
        ([file("a.pdf", 0)], LIMITS, "a.pdf is empty"),
        ([file("a.pdf", 20 * MB + 1)], LIMITS, "a.pdf has 20.1 MB and Site takes 20"),
        ([file("a.png", 11 * MB, "image/png")], LIMITS, "a.png has 11 MB and Site takes 10"),
        ([file("a.pdf"), file("b.pdf"), file("c.pdf")], LIMITS, "Leave out c.pdf"),
        ([file("a.pdf")], FileLimits(), "a.pdf cannot go to Site"),
    ],
)
def test_a_file_is_refused_by_name(files, limits, words):
    problem = check_files(files, limits, "Site")
    assert (problem.code, words in problem.message) == ("FILE_REFUSED", True)
