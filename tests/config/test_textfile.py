import gzip
import io
import random
import struct
import sys

import pytest

from dual_bridge.config.textfile import (
    MAX_TEXT_BYTES,
    decode_text,
    read_stdin,
    read_text,
    with_files,
)
from dual_bridge.core.phrase import UsageError

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
SAMPLES = [
    *((text, name) for text in ("hi", "Привет", "你好，世界\n", "a😀\n") for name in UNICODE),
    *((text, name) for text in ("Привет, мир", "как дела?") for name in ("cp1251", "cp866")),
    ("ОШИБКА: файл не найден", "koi8-r"),
    ("x = 1\n" * 40_000 + "# сумма чисел\n", "cp1251"),
    ("先检查数据，再比较两个回答，最后把结论写进报告。", "utf-16-le"),
    ("你好，世界", "gbk"),
    ("def f(x):\n    # 计算总和\n    return x\n", "gbk"),
    ("先檢查資料，再比較兩個回答。", "big5"),
    ("こんにちは、世界", "cp932"),
    ("안녕하세요 세계", "cp949"),
    ("naïve résumé", "cp1252"),
    ("È già così, perché più", "cp1252"),
    ("It’s 20 °C – and 5 €", "cp1252"),
    ("Dziękuję bardzo za pomoc, proszę sprawdzić błędy.", "cp1250"),
    ("\x1b[31mred\x1b[0m\n", "utf-8"),
    ("", "utf-8"),
]


@pytest.mark.parametrize(("text", "encoding"), SAMPLES, ids=lambda value: value[:12])
def test_text_is_read_in_its_real_encoding(text, encoding):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize(
    "data",
    [
        b"\0" * 64,
        b"%PDF-1.7\n1 0 obj",
        gzip.compress(b"text", mtime=0),
        random.Random(1).randbytes(4000),
        struct.pack("<100i", *range(100)),
        b"SQLite format 3\0" + b"\0\1" * 8,
    ],
    ids=["zeros", "pdf", "gzip", "random", "numbers", "database"],
)
def test_binary_data_is_refused_by_name(data):
    with pytest.raises(UsageError, match="photo is not text"):
        decode_text(data, "photo")


def test_utf8_with_a_broken_byte_is_not_garbled_as_a_code_page():
    with pytest.raises(UsageError, match="UTF-8 with broken bytes in line 2"):
        decode_text("Привет\nмир".encode()[:-1], "f")


def test_a_missing_huge_or_wrong_kind_of_file_is_named(tmp_path):
    (tmp_path / "huge").write_bytes(b"x" * (MAX_TEXT_BYTES + 1))
    for name, said in {"huge": "over the limit", "absent": "no file", "": "a folder"}.items():
        with pytest.raises(UsageError, match=said) as raised:
            read_text(tmp_path / name)
        assert str(tmp_path / name) in str(raised.value)


def test_standard_input_is_read_as_bytes_whatever_the_code_page(monkeypatch):
    piped = io.BytesIO("вопрос\r\n".encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, "ascii"))
    assert read_stdin() == "вопрос\n"


def test_an_attached_file_cannot_close_its_fence_or_reveal_its_folder(tmp_path):
    file = tmp_path / "notes.MD"
    file.write_text("```\ncode\n```\n")
    assert with_files("Review", [file]) == "Review\n\nnotes.MD:\n````md\n```\ncode\n```\n````"


def test_the_file_that_overfills_the_prompt_is_named(tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).write_text("x" * 600_000)
    with pytest.raises(UsageError, match="second takes the prompt past"):
        with_files("", [tmp_path / "first", tmp_path / "second"])
