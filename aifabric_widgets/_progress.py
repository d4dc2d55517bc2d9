"""A learner's answers, kept in their folder. docs/running.md describes the format.

The file is only ever added to, a line at a time. So two lessons that are open at once cannot undo each other, and two
files are merged by reading both.
"""

import json
import os
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path

from aifabric_widgets import _checks

FILE_NAME = "aifabric-progress.jsonl"
# A browser names a second download "aifabric-progress (1).jsonl".
_ANY_COPY = "aifabric-progress*.jsonl"
_FORMAT = 1
MOST_BYTES = 4 * 2**20


@dataclass(frozen=True, order=True, kw_only=True)
class Answer:
    at: str
    """In ISO 8601, and UTC."""
    id: str
    given: tuple[str, ...]
    """The option that was chosen, or what was typed in each box."""
    right: bool


@dataclass(frozen=True, kw_only=True)
class Contents:
    answers: tuple[Answer, ...] = ()
    damaged: bool = False
    newer: bool = False
    """Whether it has lines in a later format, which are left as they are."""


def answer(id: str, given: Iterable[str], right: bool) -> Answer:
    return Answer(at=datetime.now(UTC).isoformat(timespec="microseconds"), id=id, given=tuple(given), right=right)


def as_lines(answers: Iterable[Answer]) -> bytes:
    return "".join(json.dumps({"format": _FORMAT, **asdict(each)}) + "\n" for each in answers).encode()


def parsed(content: bytes) -> Contents:
    """All that can be read. A line that cannot does not spoil the others."""
    if len(content) > MOST_BYTES:
        return Contents(damaged=True)
    answers, damaged, newer = [], False, False
    for line in filter(str.strip, content.decode(json.detect_encoding(content), errors="replace").splitlines()):
        try:
            record = json.loads(line.strip("\ufeff\xa0 \t"))
            if _checks.count("format", record["format"], 1, 10**9) > _FORMAT:
                newer = True
            else:
                answers.append(_checked(record))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            damaged = True
    return Contents(answers=tuple(answers), damaged=damaged, newer=newer)


def _checked(record: dict[str, object]) -> Answer:
    at = datetime.fromisoformat(_checks.instance("at", record["at"], str)).astimezone(UTC)
    return Answer(
        at=at.isoformat(timespec="microseconds"),
        id=_checks.instance("id", record["id"], str),
        given=_checks.listed("given", record["given"], str),
        right=_checks.flag("right", record["right"]),
    )


class Book:
    """`troubles` says what the learner should know about the last reading or writing."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / FILE_NAME
        self._unsaved: list[Answer] = []
        self._write_failure = self._set_aside = ""
        self._read_troubles: list[str] = []

    @property
    def troubles(self) -> list[str]:
        cannot_write = self._write_failure or ("" if self._looks_writable() else "this folder is read-only")
        not_kept = (
            f"Nothing is being kept: {cannot_write}. Your answers last only until this lesson is closed. To keep them, "
            "copy the lessons into a folder of your own, with the command aifabric init."
        )
        return [each for each in (not_kept if cannot_write else "", self._set_aside, *self._read_troubles) if each]

    def answers(self) -> list[Answer]:
        """Oldest first. Reading changes nothing on the disk."""
        found, self._read_troubles = set(self._unsaved), []
        for path in sorted(self.folder.glob(_ANY_COPY)):
            try:
                contents = parsed(_content(path))
            except OSError as failure:
                self._read_troubles.append(f"{path.name} cannot be read: {failure.strerror}.")
                continue
            found.update(contents.answers)
            if contents.damaged:
                self._read_troubles.append(f"{path.name} is damaged. Only what could be read in it is counted.")
            if contents.newer:
                self._read_troubles.append(f"{path.name} has answers from a newer release. Upgrade to see them.")
        return sorted(found)

    def keep(self, *answers: Answer) -> None:
        """What cannot be written now is tried again with the next answer."""
        self._unsaved += answers
        try:
            self._make_sound()
            self._append(as_lines(self._unsaved))
        except OSError as failure:
            self._write_failure = f"{FILE_NAME} cannot be written ({failure.strerror})"
        else:
            self._unsaved, self._write_failure = [], ""

    def _looks_writable(self) -> bool:
        return os.access(self._path if self._path.exists() else self.folder, os.W_OK)

    def _make_sound(self) -> None:
        """Lines can be added only to whole UTF-8. Any other file is moved aside, and what it held is carried over."""
        content = _content(self._path) if self._path.exists() else b""
        if json.detect_encoding(content).startswith("utf-8") and not parsed(content).damaged:
            return
        aside = self.folder / f"{FILE_NAME}.set-aside-{uuid.uuid4().hex[:8]}"
        try:
            self._path.rename(aside)
        except FileNotFoundError:  # Another lesson was quicker.
            return
        # Read again, since another lesson may have written in between.
        self._unsaved[:0] = parsed(_content(aside)).answers
        self._set_aside = (
            f"Your file of answers could not be added to, so it was set aside as {aside.name}. "
            "All that could be read in it still counts."
        )

    def _append(self, lines: bytes) -> None:
        while True:
            with self._path.open("a+b", buffering=0) as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                content = lines if file.read(1) in (b"", b"\n") else b"\n" + lines
                if file.write(content) != len(content):
                    raise OSError(0, "the disk is full")
                # Another lesson may have set this very file aside since it was opened.
                if self._path.exists() and os.path.samestat(os.fstat(file.fileno()), self._path.stat()):
                    return


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise OSError(0, "it is not an ordinary file")
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)
