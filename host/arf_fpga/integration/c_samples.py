"""`NAME_core.h`: from values to the bytes of a sample, and from the bytes of a result to its fields."""

import math

from arf_fpga.coding.encoding import Encoder
from arf_fpga.data.cells import to_number
from arf_fpga.data.marks import Marks
from arf_fpga.integration import c_text
from arf_hdl.geometry import Geometry
from arf_hdl.samples import Mode
from arf_hdl.spec import BinaryFeature, IntegerFeature, NominalFeature, NumericFeature, Spec, ordered_float
from arf_hdl.wire import Wire, beat_bytes, flat

_HEADER = """\
/* Encodes features, packs samples and unpacks results for ${arf}_core. See ${arf}_ports.md.
 * C99 or C++, with no allocation. Bytes are in the order of AXI4-Stream: byte 0 is tdata[7:0].
 * Numeric codes equal Python's if doubles are strict IEEE 754, so do not use -ffast-math. */
#ifndef ${ARF}_CORE_H
#define ${ARF}_CORE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

$sizes

/* A sample's mode is a sum of these. */
$modes

/* Indexes into an array of codes or values. */
enum {
$feature_indexes
};

/* Labels, and indexes into the scores. */
enum {
$class_indexes
};

static const char *const ${arf}_class_names[${ARF}_CLASSES] = {
$class_names
};

typedef struct {
    unsigned label;
    uint64_t tag;
    uint32_t scores[${ARF}_CLASSES];
} ${arf}_result;

typedef enum { ${ARF}_NUMERIC, ${ARF}_INTEGER, ${ARF}_BINARY, ${ARF}_NOMINAL } ${arf}_kind;

typedef struct {
    const char *text; /* UTF-8 */
    double number;    /* the value that also stands for it, or NAN */
} ${arf}_category;

typedef struct {
    const char *name;
    ${arf}_kind kind;
    unsigned bits;
    double center, scale;    /* of a numeric feature */
    double minimum, maximum; /* of an integer */
    const ${arf}_category *categories;
    uint32_t category_count;
} ${arf}_feature;

${categories}static const ${arf}_feature ${arf}_features[${ARF}_FEATURES] = {
$features
};

/* A float of 16 bits, truncated and saturated, whose unsigned order is numeric order. */
static inline uint32_t ${arf}_ordered_float(double scaled)
{
    uint64_t bits;
    int32_t magnitude;
    (void)sizeof(char[sizeof scaled == sizeof bits ? 1 : -1]); /* a double must have 64 bits */
    if (scaled != scaled) return $missing;
    if (scaled == 0) return $zero;
    memcpy(&bits, &scaled, sizeof bits);
    magnitude = (int32_t)(bits << 1 >> 1 >> (52 - $mantissa_bits));
    magnitude -= (int32_t)(1023 - $exponent_bias) << $mantissa_bits;
    if (magnitude < 2) magnitude = 2;
    if (magnitude > 0x7FFF) magnitude = 0x7FFF;
    return scaled < 0 ? $zero - (uint32_t)magnitude : $zero + (uint32_t)magnitude;
}

/* The code of a number; NAN is missing. A category that is spelt as a number is found by that number.
 * Fails if an integer or a binary feature cannot hold the value. */
static inline bool ${arf}_encode(unsigned feature, double value, uint32_t *code)
{
    const ${arf}_feature *f;
    uint32_t n;
    *code = 0;
    if (feature >= ${ARF}_FEATURES) return false;
    f = &${arf}_features[feature];
${marked_numbers}    if (f->kind == ${ARF}_NUMERIC) {
        *code = ${arf}_ordered_float((value - f->center) / f->scale);
        return true;
    }
    if (value != value) return true;
    if (f->kind == ${ARF}_INTEGER) {
        if (value < f->minimum || value > f->maximum || value != (double)(int64_t)value) return false;
        *code = (uint32_t)(int64_t)value & (UINT32_MAX >> (32 - f->bits));
        return true;
    }
    for (n = 0; n < f->category_count; n++) {
        if (f->categories[n].number == value) {
            *code = n + (f->kind == ${ARF}_NOMINAL);
            return true;
        }
    }
    return f->kind == ${ARF}_NOMINAL;
}

/* The code of a category, by its exact spelling; NULL is missing, and so is a nominal feature's unknown one.
 * Fails if a binary feature does not have it, or if the feature has no categories. */
static inline bool ${arf}_encode_text(unsigned feature, const char *text, uint32_t *code)
{
    const ${arf}_feature *f;
    uint32_t n;
    if (text == NULL) return ${arf}_encode(feature, NAN, code);
${marked_texts}    *code = 0;
    if (feature >= ${ARF}_FEATURES) return false;
    f = &${arf}_features[feature];
    for (n = 0; n < f->category_count; n++) {
        if (strcmp(f->categories[n].text, text) == 0) {
            *code = n + (f->kind == ${ARF}_NOMINAL);
            return true;
        }
    }
    return f->kind == ${ARF}_NOMINAL;
}

/* Encodes a number for each feature. Fails at the first that ${arf}_encode refuses. */
static inline bool ${arf}_encode_row(const double values[${ARF}_FEATURES], uint32_t codes[${ARF}_FEATURES])
{
    unsigned n;
    for (n = 0; n < ${ARF}_FEATURES; n++) {
        if (!${arf}_encode(n, values[n], &codes[n])) return false;
    }
    return true;
}

static inline void ${arf}_put_bits(uint8_t *bytes, uint32_t *at, uint64_t value, unsigned width)
{
    while (width > 0) {
        unsigned shift = *at % 8, count = width < 8 - shift ? width : 8 - shift;
        bytes[*at / 8] |= (uint8_t)((value & ((1u << count) - 1)) << shift);
        value >>= count;
        width -= count;
        *at += count;
    }
}

static inline uint64_t ${arf}_get_bits(const uint8_t *bytes, uint32_t *at, unsigned width)
{
    uint64_t value = 0;
    unsigned n;
    for (n = 0; n < width; n++, ++*at) value |= (uint64_t)(bytes[*at / 8] >> *at % 8 & 1) << n;
    return value;
}

/* One beat of s_axis. Each field keeps its low bits, so an integer feature's raw value serves as its code,
 * even if it is negative. A label that names no class is not learnt. */
static inline void ${arf}_pack_sample(uint8_t bytes[${ARF}_SAMPLE_BYTES],
    const uint32_t codes[${ARF}_FEATURES], unsigned mode, unsigned label, uint64_t tag)
{
    uint32_t at = 0;
    unsigned n;
    if (label >= ${ARF}_CLASSES) mode &= ~${ARF}_LEARN;
    memset(bytes, 0, ${ARF}_SAMPLE_BYTES);
    ${arf}_put_bits(bytes, &at, mode, $mode_bits);
    ${arf}_put_bits(bytes, &at, label, ${ARF}_LABEL_BITS);
    ${arf}_put_bits(bytes, &at, tag, ${ARF}_TAG_BITS);
    for (n = 0; n < ${ARF}_FEATURES; n++) ${arf}_put_bits(bytes, &at, codes[n], ${arf}_features[n].bits);
}

/* One beat of m_axis. */
static inline void ${arf}_unpack_result(const uint8_t bytes[${ARF}_RESULT_BYTES], ${arf}_result *result)
{
    uint32_t at = 0;
    unsigned n;
    result->label = (unsigned)${arf}_get_bits(bytes, &at, ${ARF}_LABEL_BITS);
    result->tag = ${arf}_get_bits(bytes, &at, ${ARF}_TAG_BITS);
    for (n = 0; n < ${ARF}_CLASSES; n++) {
        result->scores[n] = (uint32_t)${arf}_get_bits(bytes, &at, ${ARF}_SCORE_BITS);
    }
}

#endif
"""


def samples_header(spec: Spec, name: str) -> str:
    wire, label, marks = Wire(Geometry(spec)), spec.label, Marks(spec.reading.missing)
    classes = label.names + ("",) * (label.count - len(label.names))  # spare ones have no name
    sizes = {
        "FEATURES": len(spec.features),
        "CLASSES": len(classes),
        "SAMPLE_BYTES": beat_bytes(wire.sample),
        "RESULT_BYTES": beat_bytes(wire.result),
        "LABEL_BITS": wire.sample["label"],
        "TAG_BITS": wire.sample["tag"],
        "SCORE_BITS": flat(wire.result)[-1],
    }
    return c_text.fill(
        _HEADER,
        name,
        sizes=c_text.defines(name, sizes),
        modes=c_text.defines(name, {key: f"{mode.value}u" for key, mode in Mode.__members__.items()}),
        mode_bits=len(Mode),
        feature_indexes=c_text.enumerators(f"{name}_FEATURE", [feature.name for feature in spec.features]),
        class_indexes=c_text.enumerators(f"{name}_CLASS", classes),
        class_names=c_text.items(map(c_text.string, classes)),
        categories="".join(
            f"static const {name}_category {name}_categories_{index}[] = {{\n{_categories(spec, f)}\n}};\n\n"
            for index, f in enumerate(spec.features)
            if isinstance(f, BinaryFeature | NominalFeature)
        ),
        features=c_text.items(_feature(spec, name, index) for index in range(len(spec.features))),
        marked_numbers="".join(
            f"    if (value == {c_text.double(number)}) value = NAN; /* a mark for missing */\n"
            for number in sorted(marks.numbers)
        ),
        marked_texts="".join(
            f"    if (strcmp(text, {c_text.string(text)}) == 0) return {name}_encode(feature, NAN, code);\n"
            for text in marks.texts
        ),
        zero=f"{ordered_float.ZERO:#x}u",
        missing=f"{ordered_float.MISSING:#x}u",
        mantissa_bits=ordered_float.MANTISSA_BITS,
        exponent_bias=ordered_float.EXPONENT_BIAS,
    )


def _feature(spec: Spec, name: str, index: int) -> str:
    feature = spec.features[index]
    if isinstance(feature, NumericFeature):
        details = f"{c_text.double(feature.center)}, {c_text.double(feature.scale)}, 0, 0, NULL, 0"
    elif isinstance(feature, IntegerFeature):
        details = f"0, 0, {feature.minimum}.0, {feature.maximum}.0, NULL, 0"
    else:
        details = f"0, 0, 0, 0, {name}_categories_{index}, {len(feature.names)}"
    return f"{{{c_text.string(feature.name)}, {f'{name}_{feature.kind}'.upper()}, {feature.bits}, {details}}}"


def _categories(spec: Spec, feature: BinaryFeature | NominalFeature) -> str:
    # Two spellings of one number, such as 1 and 1.0, are two categories. Python's encoder says which wins.
    closed = feature.model_copy(update={"spare": len(feature.adopted)})
    encoder = Encoder(spec.model_copy(update={"features": (closed,)}))

    def number_for(text: str, code: int) -> str:
        number = to_number(text)
        if number is None or math.isnan(number) or encoder.encode_row([number])[0, 0] != code:
            return "NAN"
        return c_text.double(number)

    coded = enumerate(feature.names, feature.first_code)
    return c_text.items(f"{{{c_text.string(text)}, {number_for(text, code)}}}" for code, text in coded)
