import logging
import os

from dual_bridge.config.load import build_config, load_config, with_changes
from dual_bridge.config.logs import BACKUPS, SharedFile, start_logs
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import Settings

PRIVATE = "my diagnosis"


def logged(write, **changes):
    config = with_changes(load_config(), {f"log.{key}": value for key, value in changes.items()})
    with start_logs(config):
        write()
    logging.getLogger("bridge").error("after the run")
    return config.paths.log_file.read_text("utf-8")


def test_lines_are_prefixed_by_area_and_foreign_text_cannot_forge_one(home):
    def write():
        logging.getLogger("bridge").info("a")
        logging.getLogger("bridge.relay").info("b\nforged \x1b[2J")
        logging.getLogger("bridge.stream").debug("hidden")
        logging.getLogger("bridge.inject").error("c")

    first, second, forged, last = logged(write).splitlines()
    assert first.endswith(" [bridge] a") and second.endswith(" [bridge:relay] b")
    assert forged == "    forged ␛[2J" and last.endswith(" [bridge:error] c")
    assert os.name == "nt" or (home / "logs" / "bridge.log").stat().st_mode & 0o077 == 0


def test_chat_text_inside_an_exception_is_logged_only_when_asked_for():
    def write():
        try:
            raise ExceptionGroup("turn", [ValueError(PRIVATE)])
        except ExceptionGroup:
            logging.getLogger("bridge").exception("failed")

    text = logged(write)
    assert PRIVATE not in text and "ValueError" in text
    assert logged(write, chat_text=True).count(PRIVATE) == 1


def test_two_writers_rotate_one_file_and_keep_the_newest_lines_in_order(tmp_path):
    path = tmp_path / "bridge.log"
    writers = [SharedFile(path, max_bytes=500), SharedFile(path, max_bytes=500)]
    for number in range(100):
        writers[number % 2].handle(
            logging.makeLogRecord({"msg": number, "levelno": 20, "name": ""})
        )
    for writer in writers:
        writer.close()
    files = sorted(tmp_path.glob("bridge.log*"), reverse=True)
    numbers = [int(line.split()[-1]) for file in files for line in file.read_text().splitlines()]
    assert BACKUPS <= len(files) <= BACKUPS + 1
    assert numbers == list(range(numbers[0], 100)) and numbers[0] > 0
    assert os.name == "nt" or all(file.stat().st_mode & 0o077 == 0 for file in files)


def test_the_demo_leaves_only_tracebacks_in_the_persons_log(home, tmp_path):
    log = logging.getLogger("bridge")
    with start_logs(build_config(Settings(), Paths.under(tmp_path / "demo"), demo=True)):
        log.error("a site's error")
        assert not home.exists()
        log.error("a fault", exc_info=KeyError())
    assert "KeyError" in Paths.find().log_file.read_text()


def test_a_log_that_cannot_be_written_stops_nothing(home, capsys):
    home.write_text("a file where the folder should be")
    with start_logs(load_config()):
        logging.getLogger("bridge").error("lost")
    assert capsys.readouterr() == ("", "")
