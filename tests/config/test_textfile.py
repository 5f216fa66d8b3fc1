import gzip
import io
import random
import struct
import sys

import pytest

from dual_bridge.config.textfile import (
    MAX_TEXT_BYTES,
    check_encoding,
    decode_argument,
    decode_text,
    read_stdin,
    read_text,
)
from dual_bridge.core.phrase import BridgeWarning, UsageError

MARKED = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
UNMARKED = ["utf-16-le", "utf-16-be"]
NOTES = "These are the notes of the meeting.\n" * 50 + "{}\n" + "We will meet again soon.\n" * 50
UNICODE = [
    *((text, name) for text in ("hi", "Привет", "你好，世界\n", "a😀\n") for name in MARKED),
    ("上不上\nਪੰਜਾਬੀ\n上上", "utf-16"),
    *((title + "═" * 40 + "\nGrüße 这\n", "utf-16") for title in ("", "Report\n", "结果：")),
    ('# coding: cp1251\n<meta charset="koi8-r">да', "utf-8"),
    ("Пароль: " + "x" * 300_000 + "я", "utf-8"),
    ("\x1b[31mred\x1b[0m\n", "utf-8"),
    *((text, "utf-8") for text in ("one\fpage", "a\x7fb", "a line of a log " * 20 + "\x1b[0m")),
    ("", "utf-8"),
]
LEGACY = [
    *((text, name) for text in ("Привет, мир", "как дела?") for name in ("cp1251", "cp866")),
    ("ОШИБКА: файл не найден", "koi8-r"),
    ("x = 1\n" * 40_000 + "# сумма чисел\n", "cp1251"),
    ("你好，世界", "gbk"),
    ("def f(x):\n    # 计算总和\n    return x\n", "gbk"),
    ("先檢查資料，再比較兩個回答。", "big5"),
    ("こんにちは、世界", "cp932"),
    ("안녕하세요 세계", "cp949"),
    ("È già così, perché più", "cp1252"),
    ("It’s 20 °C – and 5 €", "cp1252"),
    ("Dziękuję bardzo za pomoc, proszę sprawdzić błędy.", "cp1250"),
    *(
        (text, "cp1252")
        for text in ("PATRÓN", "10×13", "Acme™ Widget®", "it doesn’t implement that")
    ),
    *((NOTES.format(line), "cp1252") for line in ("naïve résumé", "price: £5", "Zoë and Chloé")),
    (NOTES.format("Не забудьте про счёт"), "cp1251"),
]
# Too few letters to tell the encoding by.
AMBIGUOUS = [
    *((text, name) for text in ("hi", "Привет") for name in UNMARKED),
    ("先检查数据，再比较两个回答，最后把结论写进报告。", "utf-16-le"),
    ("naïve résumé", "cp1252"),
]


def saved(text, encoding):
    return text.replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(("text", "encoding"), UNICODE, ids=lambda value: value[:12])
def test_unicode_is_read_without_a_word(text, encoding):
    assert decode_text(saved(text, encoding), "f") == text


@pytest.mark.parametrize(("text", "encoding"), LEGACY, ids=lambda value: value[:12])
def test_a_code_page_is_detected_and_the_guess_is_told(text, encoding):
    with pytest.warns(BridgeWarning, match="old.txt is not Unicode, and was read as"):
        assert decode_text(saved(text, encoding), "old.txt") == text


@pytest.mark.parametrize(("text", "encoding"), AMBIGUOUS, ids=lambda value: value[:12])
def test_what_cannot_be_detected_is_never_misread_in_silence_and_can_be_named(text, encoding):
    with pytest.raises((UsageError, BridgeWarning), match="--encoding"):
        decode_text(saved(text, encoding), "f")
    assert decode_text(saved(text, encoding), "f", encoding) == text


@pytest.mark.parametrize("name", ["klingon", "base64", "", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UsageError, match="There is no encoding"):
        check_encoding(name)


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


@pytest.mark.parametrize("rest", [b"", b" and on", "\nещё строка\n".encode()])
def test_utf8_with_a_broken_byte_is_not_garbled_as_a_code_page(rest):
    with pytest.raises(UsageError, match="UTF-8 with broken bytes in line 2"):
        decode_text("Привет\nмир".encode()[:-1] + rest, "f")


@pytest.mark.parametrize(
    "line",
    [
        "Größe, Länge und Höhe der Tür ändern",
        "Zażółć gęślą jaźń",
        "先检查数据",
        "It’s “fine” — isn’t it…",
    ],
)
def test_utf8_that_lost_any_one_byte_is_refused(line):
    data = NOTES.format(line).encode()
    for at in (at for at, byte in enumerate(data) if byte > 127):
        with pytest.raises(UsageError, match="UTF-8 with broken bytes in line 51"):
            decode_text(data[:at] + data[at + 1 :], "f")


def test_a_byte_order_mark_is_believed_over_a_stray_byte():
    with pytest.raises(UsageError, match="UTF-8 with broken bytes in line 2"):
        decode_text("\ufeffname = café\n".encode() + b"caf\xe9 ok\n", "f")


@pytest.mark.parametrize("encoding", UNMARKED)
@pytest.mark.parametrize("text", ["Why?\r\nПочему нет?\r\n", "a😀\r\n", "\nhello world again\n"])
def test_utf16_without_a_mark_is_detected_and_the_guess_is_told(text, encoding):
    with pytest.warns(BridgeWarning, match=f"no byte order mark, .* {encoding.upper()}"):
        assert decode_text(text.encode(encoding), "f") == text.replace("\r", "")


def test_a_missing_huge_or_wrong_kind_of_file_is_named(tmp_path):
    (tmp_path / "huge").write_bytes(b"x" * (MAX_TEXT_BYTES + 1))
    for name, said in {"huge": "over the limit", "absent": "no file", "": "a folder"}.items():
        with pytest.raises(UsageError, match=said) as raised:
            read_text(tmp_path / name)
        assert str(tmp_path / name) in str(raised.value)


def test_an_argument_in_a_code_page_is_read_like_a_file():
    typed = "naïve résumé".encode("cp1252").decode("utf-8", "surrogateescape")
    assert decode_argument(typed, "TEXT", "cp1252") == "naïve résumé"
    assert decode_argument("naïve", "TEXT", "cp1251") == "naïve"


def test_on_windows_half_a_character_spoils_no_more_of_an_argument(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert decode_argument("Привет \ud83d", "TEXT") == "Привет \ufffd"


def test_standard_input_is_read_as_bytes_whatever_the_code_page(monkeypatch):
    piped = io.BytesIO("вопрос\r\n".encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped, "ascii"))
    assert read_stdin() == "вопрос\n"
