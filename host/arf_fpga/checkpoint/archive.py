"""The container: a zip file that begins with its manifest and ends in its own SHA-256.

Every format keeps these two marks, so that any release can tell a newer checkpoint from a damaged one.
"""

import os
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from arf_hdl.errors import ArfError

MANIFEST = "arf-fpga-checkpoint.json"
MAX_BYTES = 2**31

_NAME_AT = 30  # where a zip file names its first entry
_HEAD_BYTES = _NAME_AT + len(MANIFEST)
_SEAL_BYTES = 2 * sha256().digest_size
_ZIP_ERRORS = (BadZipFile, EOFError, OverflowError, RuntimeError, ValueError, zlib.error)


class Damaged(Exception):
    """What is wrong with a checkpoint; `open_archive` knows which file it is."""


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file

    def plain(self, name: str) -> bytes:
        """An entry of any length. It is not compressed, so the file's own size bounds it."""
        if self._entry(name).compress_type != ZIP_STORED:
            raise Damaged(f"{name} is compressed")
        return self._file.read(name)

    def sized(self, name: str, size: int) -> bytes:
        if (found := self._entry(name).file_size) != size:
            raise Damaged(f"{name} has {found:,} bytes, not {size:,}")
        with self._file.open(name) as entry:
            if len(content := entry.read(size)) != size:
                raise Damaged(f"{name} ends early")
        return content

    def _entry(self, name: str) -> ZipInfo:
        if name not in self._file.namelist():
            raise Damaged(f"it lacks {name}")
        entry = self._file.getinfo(name)
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Damaged(f"{name} has an unknown compression")
        return entry


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with ZipFile(BytesIO(_verified_bytes(path))) as file:
            yield Archive(file)
    except (Damaged, *_ZIP_ERRORS) as problem:
        raise ArfError(f"{path} is damaged: {problem}; use another copy, or start afresh") from None


def write_archive(
    path: Path, manifest: bytes, plain: Mapping[str, bytes], compressed: Mapping[str, bytes]
) -> None:
    """Whatever happens meanwhile, `path` then holds either its old contents or all of the new."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as file:
        for name, content in {MANIFEST: manifest, **plain, **compressed}.items():
            method = ZIP_DEFLATED if name in compressed else ZIP_STORED
            file.writestr(ZipInfo(name), content, method, compresslevel=1)
        file.comment = bytes(_SEAL_BYTES)
    body = buffer.getbuffer()[:-_SEAL_BYTES]
    if len(body) + _SEAL_BYTES > MAX_BYTES:
        raise ArfError(f"{path} would exceed {MAX_BYTES >> 30} GiB; shorten the label delay")
    with _beside(path) as (draft, target):
        with draft.open("wb") as output:
            output.writelines([body, _seal(body)])
            output.flush()
            os.fsync(output.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def require_replaceable(path: Path) -> None:
    """Refuses a place where a checkpoint cannot be written, or where it would destroy something else."""
    with _beside(path) as (_, target):
        if not target.exists():
            return
        if not target.is_file() or not _may_be_checkpoint(_head(target)):
            raise ArfError(f"{path} exists and is not a checkpoint; save to another file")
        target.open("r+b").close()  # a rename would ignore that it is read-only


@contextmanager
def _beside(path: Path) -> Iterator[tuple[Path, Path]]:
    """A draft on the same file system as the file that `path` leads to, and that file."""
    target = Path(os.path.realpath(path))
    try:
        with TemporaryDirectory(prefix=".checkpoint-", dir=target.parent) as folder:
            yield Path(folder, "draft"), target
    except OSError as error:
        raise ArfError(f"cannot write {path}: {error.strerror}; save to another place") from None


def _verified_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if not _may_be_checkpoint(head := file.read(_HEAD_BYTES)):
                raise ArfError(
                    f"{path} is not a checkpoint, or its start is damaged; name one that was saved"
                )
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise Damaged(f"no checkpoint exceeds {MAX_BYTES >> 30} GiB")
            content = head + file.read()
    except OSError as error:
        raise ArfError(f"{path}: {error.strerror}") from None
    if content[-_SEAL_BYTES:] != _seal(memoryview(content)[:-_SEAL_BYTES]):
        raise Damaged("it is cut short or altered, since its checksum is wrong")
    return content


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES)


def _may_be_checkpoint(head: bytes) -> bool:
    """True also of one that was cut short, even to nothing."""
    return b"PK\3\4".startswith(head[:4]) and MANIFEST.encode().startswith(head[_NAME_AT:])


def _seal(body: memoryview) -> bytes:
    return sha256(body).hexdigest().encode()
