"""The C header that encodes and packs, compiled and held against Python."""

import ctypes
from ctypes import byref, c_double, c_uint32, c_uint64

import numpy as np
import pytest

from arf_fpga.coding.encoding import Encoder
from arf_fpga.integration.c_samples import samples_header
from arf_hdl.errors import ArfError
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Samples
from arf_hdl.spec import (
    BinaryFeature,
    Hardware,
    IntegerFeature,
    Label,
    NominalFeature,
    NumericFeature,
    Reading,
    Spec,
)
from arf_hdl.wire import Wire, beat_bytes
from host.integration.cores import AWKWARD, STRICT, VALVE, c_library, gcc

SCALINGS = [(0.0, 1.0), (-21.5, 16.0), (0.1, 0.3), (1e308, 1e-300), (5e-324, 1e300)]
NUMERIC = [NumericFeature(name=AWKWARD[n], center=c, scale=s) for n, (c, s) in enumerate(SCALINGS)]
INTEGERS = [
    IntegerFeature(name=f"{bits} {signed}", bits=bits, signed=signed)
    for bits in (1, 12, 32)
    for signed in (False, True)
]
CATEGORIES = [
    NominalFeature(name=AWKWARD[5], values=AWKWARD),
    NominalFeature(name=AWKWARD[6], values=("1.0", "1", "2.50", "-3", "inf", "NA", "x", "1e1")),
    BinaryFeature(name=AWKWARD[7]),
    BinaryFeature(name=AWKWARD[8], values=("TRUE", "FALSE")),
    BinaryFeature(name=AWKWARD[9], values=("down", "up")),
]
MIXED = Spec(
    features=(*NUMERIC, *INTEGERS, *CATEGORIES),
    label=Label(name="label", classes=AWKWARD),
    hardware=Hardware(tag_bits=64),
)
WIDE = Spec(
    features=tuple(IntegerFeature(name=f"x{n}", bits=1 + n % 31) for n in range(2048)),
    label=Label(name="label", classes=tuple(map(str, range(256)))),
    hardware=Hardware(tag_bits=33),
)


def library(spec, folder):
    header = folder / "arf_core.h"
    header.write_text(samples_header(spec, "arf"), encoding="ascii")
    compiled = c_library(folder, header)
    for function in (compiled.arf_encode, compiled.arf_encode_text, compiled.arf_encode_row):
        function.restype = ctypes.c_bool
    return compiled


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return library(MIXED, tmp_path_factory.mktemp("mixed"))


def c_code(function, feature, value):
    code = c_uint32(99)
    return code.value if function(MIXED.features.index(feature), value, byref(code)) else None


def python_codes(feature, values):
    encoder = Encoder(Spec(features=(feature,), label=MIXED.label))

    def code(value):
        try:
            return encoder.encode_row([value])[0, 0]
        except ArfError:
            return None

    return [code(value) for value in values]


@pytest.mark.parametrize("feature", NUMERIC, ids=map(str, SCALINGS))
def test_numbers_get_pythons_codes_on_both_sides_of_a_boundary(mixed, feature):
    steps = np.outer(2.0 ** np.arange(-34, 34), 1 + np.array([0, 1, 2, 3, 256, 511]) / 512).ravel()
    with np.errstate(over="ignore"):
        edges = feature.center + np.concatenate([steps, -steps, [0]]) * feature.scale
    extremes = [np.nan, np.inf, -np.inf, 0.0, -0.0, 5e-324, -5e-324, 1.7e308, -1.7e308]
    values = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf), *extremes]
    assert [c_code(mixed.arf_encode, feature, c_double(v)) for v in values] == python_codes(feature, values)


@pytest.mark.parametrize("feature", INTEGERS, ids=lambda feature: feature.type)
def test_integers_are_coded_and_refused_as_in_python(mixed, feature):
    ends = [end + step for end in (feature.minimum, 0, feature.maximum) for step in (-1, -0.5, 0, 0.5, 1)]
    values = [*map(float, ends), np.nan, np.inf, -np.inf, 1e300]
    codes = [c_code(mixed.arf_encode, feature, c_double(value)) for value in values]
    assert codes == python_codes(feature, values)
    assert None in codes and 2**feature.bits - 1 in codes


@pytest.mark.parametrize("feature", CATEGORIES, ids=range(len(CATEGORIES)))
def test_categories_are_found_by_text_and_by_number_as_in_python(mixed, feature):
    texts = [*feature.values, "unheard of", None]
    codes = [c_code(mixed.arf_encode_text, feature, text and text.encode()) for text in texts]
    assert codes == python_codes(feature, texts)
    numbers = [0.0, 1.0, 2.5, -3.0, 10.0, 7.0, np.inf, np.nan]
    assert [c_code(mixed.arf_encode, feature, c_double(n)) for n in numbers] == python_codes(feature, numbers)


def test_the_specifications_marks_are_missing_values(tmp_path):
    compiled = library(MIXED.with_fields(reading=Reading(missing=("-3", "-999.9", "up", '"*/'))), tmp_path)
    for feature in MIXED.features:
        (missing,) = python_codes(feature, [None])
        for number in (-3, -999.9, np.float32(-999.9)):
            assert c_code(compiled.arf_encode, feature, c_double(number)) == missing
        for text in (b"-3", b"up", b'"*/'):
            assert c_code(compiled.arf_encode_text, feature, text) == missing
        assert [c_code(compiled.arf_encode, feature, c_double(1))] == python_codes(feature, [1.0])


def test_what_has_no_code_is_refused(mixed):
    assert c_code(mixed.arf_encode_text, NUMERIC[0], b"1") is None
    assert c_code(mixed.arf_encode_text, NUMERIC[0], None) == 0x8001
    assert not mixed.arf_encode(len(MIXED.features), c_double(0), byref(c_uint32()))


def test_a_row_is_encoded_whole(mixed):
    values = np.array(
        [1.5, -2, np.nan, np.inf, 0, 1, -1, 7, -7, 2**32 - 1, -(2**31), 3, 2.5, 1, np.nan, np.nan]
    )
    codes = np.zeros(len(values), np.uint32)
    assert mixed.arf_encode_row(values.ctypes, codes.ctypes)
    assert codes.tolist() == Encoder(MIXED).encode_row(values)[0].tolist()
    values[5] = 2
    assert not mixed.arf_encode_row(values.ctypes, codes.ctypes)


def test_users_text_stays_text(mixed):
    names = (ctypes.c_char_p * len(AWKWARD)).in_dll(mixed, "arf_class_names")
    assert tuple(name.decode() for name in names) == AWKWARD


@pytest.mark.parametrize("spec", [MIXED, WIDE, VALVE], ids=["mixed", "wide", "no tag"])
def test_samples_and_results_have_pythons_bytes(spec, tmp_path):
    compiled, wire, random = library(spec, tmp_path), Wire(Geometry(spec)), np.random.default_rng(0)
    rows, classes = 60, len(spec.label.classes)
    # All are wider than their fields, and some labels name no class.
    codes = random.integers(0, 2**32, (rows, len(spec.features)), np.uint32)
    labels = random.integers(0, min(2 * classes, 256), rows, np.uint8)
    modes, tags = random.integers(0, 8, rows, np.uint8), random.integers(0, 2**64, rows, np.uint64)
    expected = wire.pack_samples(Samples(codes, labels, modes), tags)
    packed = np.full_like(expected, 0xFF)
    for n in range(rows):
        compiled.arf_pack_sample(
            packed[n].ctypes, codes[n].ctypes, int(modes[n]), int(labels[n]), c_uint64(tags[n])
        )
    np.testing.assert_array_equal(packed, expected)

    beats = random.integers(0, 256, (rows, beat_bytes(wire.result)), np.uint8)
    unpacked = np.zeros(
        rows, np.dtype([("label", "I"), ("tag", "u8"), ("scores", "u4", (classes,))], align=True)
    )
    for n in range(rows):
        compiled.arf_unpack_result(beats[n].ctypes, unpacked[n:].ctypes)
    results, result_tags = wire.unpack_results(beats)
    for field, values in (("label", results.classes), ("tag", result_tags), ("scores", results.scores)):
        np.testing.assert_array_equal(unpacked[field], values)


@pytest.mark.parametrize("language", [("-std=c99",), ("-x", "c++", "-std=c++11")], ids=["c", "c++"])
def test_the_headers_of_several_cores_compile_together_without_a_warning(language, pump, valve, tmp_path):
    (tmp_path / "mixed_core.h").write_text(samples_header(MIXED, "mixed"))
    headers = [tmp_path / "mixed_core.h", *pump.glob("*.h"), *valve.glob("*.h")]
    use = """
    int start(void *base, uint8_t *bytes) {
        uint32_t codes[VALVE_FEATURES] = {0};
        pump_bus bus = pump_mapped_bus(base);
        Valve_encode_text(VALVE_FEATURE_SITE, "7", &codes[VALVE_FEATURE_SITE]);
        Valve_pack_sample(bytes, codes, VALVE_PREDICT | VALVE_LEARN, VALVE_CLASS_YES, 0);
        return pump_load_state(&bus) == PUMP_SUCCESS ? MIXED_CLASS_SCRIPT : MIXED_CLASS_INDEX_2;
    }
    """
    source = "".join(f'#include "{header}"\n' for header in headers) + use
    assert gcc(tmp_path, source, *language, *STRICT, "-c") == (0, "")
