"""`NAME_axi.h`: the control block's registers, and C functions that use them."""

from arf_fpga.integration import c_text
from arf_hdl.control_registers import Control, Register, Status, identity_registers
from arf_hdl.gateware.core import reset_clocks
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import Spec
from arf_hdl.state.counters import Activity

_HEADER = """\
/* Drives the AXI4-Lite control block of ${arf}_axi. See ${arf}_ports.md. C99 or C++, with no allocation.
 * The functions share the block's address registers, so call one at a time. */
#ifndef ${ARF}_AXI_H
#define ${ARF}_AXI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Byte offsets from the block's base address. */
$registers

$flags

/* What the first registers hold in the core that this header was written for. */
$identity

$sizes

/* The cycle counters. */
enum {
$activities
};

/* The words in each region of the state. An image is all of them, in this order. */
static const uint32_t ${arf}_region_words[${ARF}_REGIONS] = {
$region_words
};

typedef enum {
    ${ARF}_SUCCESS,
    ${ARF}_NO_CORE,    /* nothing at this address says that it is a forest */
    ${ARF}_OTHER_CORE, /* it was generated from another specification */
    ${ARF}_NOT_READY,  /* it did not finish its reset */
    ${ARF}_WRONG_SIZE  /* the image does not have ${ARF}_STATE_WORDS words */
} ${arf}_status;

/* Any way of reaching the registers: ${arf}_mapped_bus, or your own functions. */
typedef struct {
    uint32_t (*read)(void *context, uint32_t offset);
    void (*write)(void *context, uint32_t offset, uint32_t value);
    void *context;
} ${arf}_bus;

static inline uint32_t ${arf}_mapped_read(void *base, uint32_t offset)
{
    return ((volatile uint32_t *)base)[offset / 4];
}

static inline void ${arf}_mapped_write(void *base, uint32_t offset, uint32_t value)
{
    ((volatile uint32_t *)base)[offset / 4] = value;
}

/* For a block that is mapped, uncached, at `base`. */
static inline ${arf}_bus ${arf}_mapped_bus(void *base)
{
    ${arf}_bus bus = {${arf}_mapped_read, ${arf}_mapped_write, base};
    return bus;
}

static inline uint32_t ${arf}_read_register(const ${arf}_bus *bus, uint32_t offset)
{
    return (bus->read)(bus->context, offset);
}

static inline void ${arf}_write_register(const ${arf}_bus *bus, uint32_t offset, uint32_t value)
{
    (bus->write)(bus->context, offset, value);
}

/* Checks that codes, samples and state mean to the core what they do here, and waits for its reset to end. */
static inline ${arf}_status ${arf}_check(const ${arf}_bus *bus)
{
    uint32_t polls;
    if (${arf}_read_register(bus, ${ARF}_REG_MAGIC) != ${ARF}_ID_MAGIC) return ${ARF}_NO_CORE;
    if (${arf}_read_register(bus, ${ARF}_REG_SPEC_LOW) != ${ARF}_ID_SPEC_LOW ||
        ${arf}_read_register(bus, ${ARF}_REG_SPEC_HIGH) != ${ARF}_ID_SPEC_HIGH ||
        ${arf}_read_register(bus, ${ARF}_REG_TAG_BITS) != ${ARF}_ID_TAG_BITS) {
        return ${ARF}_OTHER_CORE;
    }
    /* A read takes several clocks, so the limit is generous. */
    for (polls = 0; polls < ${ARF}_MOST_POLLS; polls++) {
        if (${arf}_read_register(bus, ${ARF}_REG_STATUS) & ${ARF}_STATUS_READY) return ${ARF}_SUCCESS;
    }
    return ${ARF}_NOT_READY;
}

/* Stops samples from entering, or lets them again. Returns whether they were stopped before. */
static inline bool ${arf}_hold(const ${arf}_bus *bus, bool hold)
{
    bool held = (${arf}_read_register(bus, ${ARF}_REG_CONTROL) & ${ARF}_CONTROL_HOLD) != 0;
    ${arf}_write_register(bus, ${ARF}_REG_CONTROL, hold ? ${ARF}_CONTROL_HOLD : 0);
    return held;
}

/* Forgets the forest, the counters, and results that were not taken. A hold stays as it is. */
static inline ${arf}_status ${arf}_reset(const ${arf}_bus *bus)
{
    ${arf}_status status = ${arf}_check(bus);
    uint32_t control;
    if (status != ${ARF}_SUCCESS) return status;
    control = ${arf}_read_register(bus, ${ARF}_REG_CONTROL);
    ${arf}_write_register(bus, ${ARF}_REG_CONTROL, control | ${ARF}_CONTROL_RESET);
    return ${arf}_check(bus);
}

/* The clocks that the lanes have spent on one of ${ARF}_ACTIVITY_*, summed modulo 2^32. */
static inline uint32_t ${arf}_cycles(const ${arf}_bus *bus, uint32_t activity)
{
    return ${arf}_read_register(bus, ${ARF}_REG_CYCLES + 4 * activity);
}

/* Points STATE_DATA at the first word of a region's member. */
static inline void ${arf}_seek(const ${arf}_bus *bus, uint32_t region, uint32_t member)
{
    ${arf}_write_register(bus, ${ARF}_REG_STATE_REGION, region);
    ${arf}_write_register(bus, ${ARF}_REG_STATE_MEMBER, member);
    ${arf}_write_register(bus, ${ARF}_REG_STATE_ROW, 0);
    ${arf}_write_register(bus, ${ARF}_REG_STATE_WORD, 0);
}

/* Drift warnings and drifts so far, summed over the trees. They are part of the state. */
static inline void ${arf}_drift_counts(const ${arf}_bus *bus, uint32_t *warnings, uint32_t *drifts)
{
    uint32_t member;
    *warnings = *drifts = 0;
    for (member = 0; member < ${ARF}_TREES; member++) {
        ${arf}_seek(bus, ${ARF}_ALARMS_REGION, member);
        *warnings += ${arf}_read_register(bus, ${ARF}_REG_STATE_DATA);
        *drifts += ${arf}_read_register(bus, ${ARF}_REG_STATE_DATA);
    }
}

/* Writes the state from `from`, or else reads it into `to`, while samples wait. */
static inline ${arf}_status ${arf}_move_state(
    const ${arf}_bus *bus, const uint32_t *from, uint32_t *to, size_t words)
{
    ${arf}_status status = words == ${ARF}_STATE_WORDS ? ${arf}_check(bus) : ${ARF}_WRONG_SIZE;
    uint32_t region, n;
    bool held;
    if (status != ${ARF}_SUCCESS) return status;
    held = ${arf}_hold(bus, true);
    for (region = 0; region < ${ARF}_REGIONS; region++) {
        ${arf}_seek(bus, region, 0);
        for (n = 0; n < ${arf}_region_words[region]; n++) {
            if (from != NULL) ${arf}_write_register(bus, ${ARF}_REG_STATE_DATA, *from++);
            else *to++ = ${arf}_read_register(bus, ${ARF}_REG_STATE_DATA);
        }
    }
    ${arf}_hold(bus, held);
    return ${ARF}_SUCCESS;
}

/* Replaces the forest. The image must come from this specification: only its size is checked. */
static inline ${arf}_status ${arf}_write_state(const ${arf}_bus *bus, const uint32_t *image, size_t words)
{
    return ${arf}_move_state(bus, image, NULL, words);
}

static inline ${arf}_status ${arf}_read_state(const ${arf}_bus *bus, uint32_t *image, size_t words)
{
    return ${arf}_move_state(bus, NULL, image, words);
}

#endif
"""


def driver_header(spec: Spec, name: str) -> str:
    layouts = Layouts(spec)
    state = layouts.state
    flags = {
        f"{kind.__name__.upper()}_{flag.name}": f"{flag.value}u"
        for kind in (Control, Status)
        for flag in kind
    }
    sizes = {
        "TREES": spec.learner.trees,
        "REGIONS": len(state.regions),
        "ALARMS_REGION": state.number("alarms"),
        "STATE_WORDS": state.size,
        # The header also serves the same forest on fewer lanes, each of which has more to clear.
        "MOST_POLLS": reset_clocks(layouts) * spec.hardware.lanes,
    }
    identity = {register.name: f"{value:#x}u" for register, value in identity_registers(spec).items()}
    return c_text.fill(
        _HEADER,
        name,
        registers=c_text.defines(
            f"{name}_REG", {register.name: f"{register:#04x}u" for register in Register}
        ),
        flags=c_text.defines(name, flags),
        identity=c_text.defines(f"{name}_ID", identity),
        sizes=c_text.defines(name, {key: f"{size}u" for key, size in sizes.items()}),
        activities=c_text.enumerators(f"{name}_ACTIVITY", [activity.name for activity in Activity]),
        region_words="\n".join(f"    {region.size}, /* {key} */" for key, region in state.regions.items()),
    )
