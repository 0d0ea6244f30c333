"""The model's results and state depend on its samples alone, and the state can be saved and restored."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numba
import numpy as np
import pytest

from arf_hdl.errors import ArfError
from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import NominalFeature
from arf_sim.model import Event
from arf_sim.model import model as model_module
from sim.model.models import BYTES, make_model, samples

ROWS, TREES = 60_000, 7
FEATURES = (*BYTES, NominalFeature(name="town", values=tuple(map(str, range(40)))))


def forest(**settings):
    return make_model(FEATURES, classes=3, trees=TREES, leaves=32, slots=4, tests=4, **settings)


@pytest.fixture(scope="module")
def stream():
    """Noisy and drifting, in every mode, and with some labels that name no class."""
    random = np.random.default_rng(0)
    x = random.integers(0, [256] * len(BYTES) + [41], (ROWS, len(FEATURES)))
    y = (x[range(ROWS), np.arange(ROWS) // 4000 % len(BYTES)] > 127) + x[:, -1] % 2
    y = np.where(random.random(ROWS) < 0.1, random.integers(0, 4, ROWS), y)
    both = Mode.PREDICT | Mode.LEARN
    return samples(x, y, random.choice([both, both | Mode.RECENCY, Mode.PREDICT, Mode.LEARN], ROWS))


def run(model, stream, *edges):
    """The scores of the batches between `edges`."""
    batches = (Samples(*(array[start:stop] for array in stream)) for start, stop in pairwise(edges))
    return np.concatenate([model.process(batch).scores for batch in batches])


def assert_same_state(model, expected):
    assert model.layout.first_difference(model.read_state(), expected.read_state()) is None


@pytest.mark.parametrize("threads", [2, 3, TREES, 64])
def test_any_number_of_threads_gives_the_same_results_and_state(stream, threads, monkeypatch):
    alone, shared, pools = forest(), forest(), []

    def recorded_pool(workers):
        pools.append(workers)
        return ThreadPoolExecutor(workers)

    monkeypatch.setattr(model_module, "ThreadPoolExecutor", recorded_pool)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    expected = run(alone, stream, 0, ROWS)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    assert np.array_equal(run(shared, stream, 0, ROWS), expected)
    assert pools == [min(threads, TREES)]
    assert_same_state(shared, alone)
    assert shared.event_counts() == alone.event_counts()


@pytest.mark.parametrize("background", [True, False])
def test_any_batch_sizes_give_the_same_results_and_state(stream, background):
    whole, pieces = forest(background=background), forest(background=background)
    edges = np.cumsum(
        [0, 0, *[1] * 300, 4095, 4096, 0, 4097, *np.random.default_rng(0).integers(0, 200, 200)]
    )
    assert np.array_equal(run(pieces, stream, *edges, ROWS), run(whole, stream, 0, ROWS))
    assert_same_state(pieces, whole)
    assert whole.event_counts()[Event.PROMOTION if background else Event.RESTART] > 0


@pytest.mark.parametrize("settings", [{}, {"background": False}, {"hard_votes": True}], ids=str)
def test_a_restored_forest_carries_on_as_the_original_does(stream, settings):
    original, restored = forest(**settings), forest(**settings)
    run(restored, stream, ROWS - 5000, ROWS)  # nothing of this may survive
    for start, stop in pairwise(range(0, 20_000, 1033)):
        image = original.read_state()
        restored.write_state(image)
        assert np.array_equal(restored.read_state(), image)
        for name in set(original.state._fields) - {"events"}:
            assert np.array_equal(getattr(restored.state, name), getattr(original.state, name)), name
        assert np.array_equal(run(restored, stream, start, stop), run(original, stream, start, stop))
        run(restored, stream, 0, 100)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: image[:-1],
        lambda image: np.append(image, image[:1]),
        lambda image: image[:0],
        lambda image: image[None],
        lambda image: image.astype(np.int64),
    ],
    ids=["short", "long", "empty", "two dimensions", "wrong type"],
)
def test_an_image_of_the_wrong_size_is_refused(spoil):
    model = forest()
    with pytest.raises(ArfError, match=f"is {model.layout.size} uint32 words"):
        model.write_state(spoil(model.read_state()))


def test_any_field_out_of_range_is_refused_and_the_state_is_kept(stream):
    model, refused = forest(depth=3), set()
    run(model, stream, 0, 2000)
    image = model.read_state()
    for name, region in model.layout.regions.items():
        elements = [(field.name, values) for field in region.fields for values in field.ranges]
        ends = np.cumsum(region.widths).tolist()
        for (field, values), width, end in zip(elements, region.widths, ends, strict=True):
            if len(values) == 2**width:
                continue
            damaged, row = np.zeros_like(image), values.stop << end - width
            last_row = model.layout.split(damaged)[name][-region.words :]
            last_row[:] = np.frombuffer(row.to_bytes(4 * region.words, "little"), "<u4")
            with pytest.raises(ArfError, match=rf"{name}\.{field} is out of range"):
                model.write_state(damaged)
            refused.add(field)
    assert refused >= {"feature", "last", "leader", "action", "choices", "weight", "errors"}
    assert np.array_equal(model.read_state(), image)
