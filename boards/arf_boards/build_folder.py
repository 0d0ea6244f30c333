"""The folder that `build` fills and `flash` reads. Its manifest says which files are the build's own."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from arf_hdl.errors import ArfError
from arf_hdl.spec import Spec

MANIFEST, SPEC_NAME = "build.json", "arf.toml"

FileName = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]


class Product(BaseModel):
    """What `flash` and `run` need to know. A vendor's tool makes the `bitstream` if there is a `command`."""

    board: str
    loader: str | None = None
    flash_only: bool = False
    baud: int | None = None  # a card has no UART
    clock_mhz: float
    bitstream: FileName
    spec: FileName = SPEC_NAME
    command: str | None = None
    fmax_mhz: float | None = None
    used: dict[str, int] = {}
    available: dict[str, int] = {}


class _Manifest(BaseModel):
    arf_fpga_build: Literal[1]
    product: Product | None = None  # only once a build has succeeded
    sha256: dict[FileName, str] = {}


class BuildFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest = self._load()

    def withdraw(self) -> None:
        """Removes the last build's bitstream, so that no later failure leaves it to be programmed."""
        if (product := self._manifest.product) is not None:
            self._save(None, self._manifest.sha256)
            if self._owns(product.bitstream):
                (self.path / product.bitstream).unlink()

    def spec_files(self, spec: Spec) -> dict[str, bytes]:
        """No file if the folder has this specification already, so that the user's comments in it stay."""
        with suppress(ArfError):
            if Spec.load(self.path / SPEC_NAME) == spec:
                return {}
        return {SPEC_NAME: spec.to_toml().encode()}

    def require_free(self, names: Iterable[str]) -> None:
        for name in names:
            file = self.path / name
            if (file.exists() or file.is_symlink()) and not self._owns(name):
                raise ArfError(
                    f"{file} was edited, or not written by build; move or delete it, or name another folder"
                )

    def claim(self) -> None:
        """Finds out now, not minutes later, whether the folder can be written."""
        self.path.mkdir(parents=True, exist_ok=True)
        self._save(None, self._manifest.sha256)

    def fill(self, files: Mapping[str, bytes], product: Product | None, keep: Iterable[str] = ()) -> None:
        """Replaces the last build's files, but for `keep`, and a specification that `files` lacks."""
        self.require_free(files)
        staying = {SPEC_NAME, *keep} - files.keys()
        kept = {name: self._manifest.sha256[name] for name in sorted(staying) if self._owns(name)}
        for name in self._manifest.sha256.keys() - kept.keys():
            if self._owns(name):
                (self.path / name).unlink()
        # Listed before they are written, so that an interrupted build's files are still known as its own.
        digests = kept | {name: sha256(content).hexdigest() for name, content in files.items()}
        self._save(None, digests)
        for name, content in files.items():
            (self.path / name).write_bytes(content)
        self._save(product, digests)

    def fill_project(self, files: Mapping[str, bytes], product: Product) -> None:
        """For a vendor's tool. Its bitstream may have taken hours, so it is never removed."""
        if not (bitstream := self.path / product.bitstream).exists():
            self.fill(files, product)
        elif all(self._owns(name) and (self.path / name).read_bytes() == files[name] for name in files):
            self.fill({}, product, keep=files)  # untouched, so that make sees nothing new
        else:
            raise ArfError(f"{bitstream} is of another design, and not written by build; move or delete it")

    def product(self) -> Product:
        """That of a finished build, whose bitstream is there and unchanged."""
        if not (self.path / MANIFEST).exists():
            raise ArfError(f"{self.path} holds no build; name the folder that `arf-fpga build -o` wrote")
        if (product := self._manifest.product) is None:
            raise ArfError(f"the last build in {self.path} failed or was stopped; run `arf-fpga build` again")
        bitstream = self.path / product.bitstream
        if product.command and not bitstream.is_file():
            raise ArfError(f"there is no {bitstream} yet; in {self.path}, run: {product.command}")
        if not product.command and not self._owns(product.bitstream):
            raise ArfError(f"{bitstream} is missing or has changed; run `arf-fpga build` again")
        return product

    def _owns(self, name: str) -> bool:
        file = self.path / name
        return file.is_file() and sha256(file.read_bytes()).hexdigest() == self._manifest.sha256.get(name)

    def _load(self) -> _Manifest:
        file = self.path / MANIFEST
        if not file.exists():
            return _Manifest(arf_fpga_build=1)
        try:
            return _Manifest.model_validate_json(file.read_bytes())
        except ValidationError:
            raise ArfError(
                f"{file} is damaged, or not written by build; move or delete it, or name another folder"
            ) from None

    def _save(self, product: Product | None, digests: dict[str, str]) -> None:
        self._manifest = _Manifest(arf_fpga_build=1, product=product, sha256=digests)
        (self.path / MANIFEST).write_text(self._manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
