"""What a checkpoint holds, and its entries in the archive."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arf_fpga.checkpoint.archive import MANIFEST, Archive, Damaged, open_archive, write_archive
from arf_fpga.checkpoint.manifest import FORMAT, Manifest, Progress, RegionLayout, Versioned
from arf_fpga.coding.encoding import UNLABELLED, Rows
from arf_fpga.reuse.storage import unpack_pool
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.spec import Spec
from arf_hdl.spec.validation import naming_the_field
from arf_hdl.state.layout import StateLayout

_SPEC, _REGION, _CODES, _LABELS = "spec.toml", "state/{}.u32", "waiting/codes.u32", "waiting/labels.i16"
_POOL = "pool.u32"
_U32, _I16 = np.dtype("<u4"), np.dtype("<i2")


@dataclass(frozen=True)
class Checkpoint:
    spec: Spec  # which is also the encoder: it has every center, scale and category
    state: NDArray[np.uint32]  # with reuse, the pool follows the core's image
    waiting: Rows  # predicted, and not yet learnt
    progress: Progress

    @property
    def image(self) -> NDArray[np.uint32]:
        return self.state[: StateLayout(Geometry(self.spec)).size]

    def save(self, path: Path) -> None:
        layout = StateLayout(Geometry(self.spec))
        manifest = Manifest(
            format=FORMAT,
            written_by=f"arf-fpga {metadata.version('arf-fpga')}",
            progress=self.progress,
            waiting_rows=len(self.waiting.labels),
            regions=_describe(layout),
        )
        plain = {
            _SPEC: self.spec.to_toml().encode(),
            _CODES: self.waiting.codes.astype(_U32).tobytes(),
            _LABELS: self.waiting.labels.astype(_I16).tobytes(),
        }
        if self.spec.learner.reuse:
            plain[_POOL] = self.state[layout.size :].astype(_U32).tobytes()
        regions = {
            _REGION.format(name): words.astype(_U32).tobytes()
            for name, words in layout.split(self.state[: layout.size]).items()
        }
        write_archive(path, manifest.model_dump_json().encode(), plain, regions)

    @classmethod
    def load(cls, path: Path) -> Self:
        with open_archive(path) as archive:
            text = archive.plain(MANIFEST)
            with _inspecting(MANIFEST):
                version = Versioned.model_validate_json(text)
            if version.format > FORMAT:
                raise ArfError(
                    f"{path} has format {version.format}, from {version.written_by}, and this version "
                    f"reads up to format {FORMAT}; upgrade arf-fpga"
                )
            with _inspecting(MANIFEST):
                manifest = Manifest.model_validate_json(text)
            with _inspecting(_SPEC):
                spec = Spec.from_toml(archive.plain(_SPEC).decode(errors="replace"))
                layout = StateLayout(Geometry(spec))
            _check_progress(manifest, len(spec.label.classes), spec.label.count)
            waiting = _read_waiting(archive, manifest.waiting_rows, spec)
            state = _read_state(archive, manifest, layout)
            if spec.learner.reuse:
                state = np.concatenate([state, _read_pool(archive, spec, layout)])
            return cls(spec, state, waiting, manifest.progress)


def require_same_forest(saved: Spec, wanted: Spec, path: Path) -> None:
    """Only the hardware, the ignored columns and the pool's settings may differ."""
    for name, value in saved.learner:
        if (other := getattr(wanted.learner, name)) != value and not name.startswith("reuse_"):
            raise ArfError(
                f"learner.{name} is {value} in {path}, not {other}; "
                "a saved forest keeps its learner settings, so leave this one as it is"
            )
    for part in ("features", "label"):
        if getattr(wanted, part) != getattr(saved, part):
            raise ArfError(f"the specification differs from {path} in its {part}; leave out --spec")


@contextmanager
def _inspecting(entry: str) -> Iterator[None]:
    try:
        with naming_the_field():
            yield
    except ArfError as error:
        raise Damaged(f"{entry}: {error}") from None


def _describe(layout: StateLayout) -> dict[str, RegionLayout]:
    return {name: RegionLayout.of(region) for name, region in layout.regions.items()}


def _read_state(archive: Archive, manifest: Manifest, layout: StateLayout) -> NDArray[np.uint32]:
    expected = _describe(layout)
    for name in expected | manifest.regions:
        if manifest.regions.get(name) != expected.get(name):
            raise Damaged(f"the region {name!r} does not fit its specification")
    regions = [
        np.frombuffer(archive.sized(_REGION.format(name), region.size * _U32.itemsize), _U32)
        for name, region in layout.regions.items()
    ]
    state = np.concatenate(regions, dtype=np.uint32)
    with _inspecting("state"):
        layout.check(state)
    return state


def _read_pool(archive: Archive, spec: Spec, layout: StateLayout) -> NDArray[np.uint32]:
    content = archive.plain(_POOL)
    if len(content) % _U32.itemsize:
        raise Damaged(f"{_POOL} ends within a word")
    words = np.frombuffer(content, _U32).astype(np.uint32)
    with _inspecting(_POOL):
        unpack_pool(words, spec.learner, layout)
    return words


def _read_waiting(archive: Archive, rows: int, spec: Spec) -> Rows:
    codes, labels = archive.plain(_CODES), archive.plain(_LABELS)
    shape = (rows, len(spec.features))
    if (len(codes), len(labels)) != (rows * shape[1] * _U32.itemsize, rows * _I16.itemsize):
        raise Damaged(f"it does not hold {rows:,} waiting rows")
    waiting = Rows(
        np.frombuffer(codes, _U32).astype(np.uint32).reshape(shape),
        np.frombuffer(labels, _I16).astype(np.int16),
    )
    codes_fit = (waiting.codes < [1 << feature.bits for feature in spec.features]).all()
    if not codes_fit or not np.isin(waiting.labels, range(UNLABELLED, spec.label.count)).all():
        raise Damaged("a waiting row is out of range")
    return waiting


def _check_progress(manifest: Manifest, declared: int, classes: int) -> None:
    progress = manifest.progress
    tally, outputs, window = progress.tally, progress.outputs, progress.outputs.open_window
    scored = sum(map(sum, tally.confusion))
    agreements = {
        "tally": [len(row) for row in tally.confusion] == [classes] * classes
        and tally.last_learnt < len(tally.learnt) == classes
        and max(tally.no_change_hits, tally.majority_hits) <= scored <= tally.rows,
        "schedule": max(manifest.waiting_rows, progress.schedule.draws) <= tally.rows,
        "outputs": outputs.windows is None
        if window is None
        else window.hits <= window.scored <= tally.rows - window.first_row,
        "caller": progress.caller.labels is None or declared <= len(progress.caller.labels) <= classes,
    }
    for part, agrees in agreements.items():
        if not agrees:
            raise Damaged(f"{MANIFEST}: progress.{part} contradicts the rest")
