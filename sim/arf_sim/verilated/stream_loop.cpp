// Clocks a Verilated design and moves beats through its AXI4-Stream ports. design.py is the caller.

#include <cstdint>
#include <cstring>
#include <vector>

#include "Vtop.h"
#include "loop.h"

namespace {

constexpr int RESET_CYCLES = 8;

// Verilator keeps a port of any width as little-endian words, so a beat is copied as plain bytes.
struct Port {
    void* data;
    size_t bytes;
    CData* valid;
    CData* ready;
    CData* last;  // Null if there is none to drive.
};

struct Channel {
    Port in, out;
};

// Written by ports.py for each design. Defines connect(), which ties off the inputs and lists the channels.
#include "ports.h"

struct Design {
    Context context;
    Vtop top{&context};
    std::vector<Channel> channels = connect(top);

    void drive_clock(bool level) {
        top.aclk = level;
        top.eval();
    }
};

Design& enter(void* handle) { return enter_as<Design>(handle); }

}  // namespace

struct Progress {
    uint64_t sent, received, cycles, waited;
};

EXPORT void* design_open() {
    auto* design = new Design;
    for (int cycle = 0; cycle < RESET_CYCLES; cycle++) {
        design->drive_clock(0);
        design->drive_clock(1);
    }
    design->top.aresetn = 1;
    return design;
}

EXPORT void design_close(void* handle) { delete &enter(handle); }

EXPORT size_t design_beat_bytes(void* handle, size_t channel) { return enter(handle).channels[channel].in.bytes; }

EXPORT size_t design_reply_bytes(void* handle, size_t channel) { return enter(handle).channels[channel].out.bytes; }

// Returns early after `patience` cycles without a transfer, or at a reply that was not asked for.
// `clocks` gets the cycle in which each beat was taken, and then that in which each reply came.
EXPORT Progress design_exchange(void* handle, size_t channel, const uint8_t* beats, size_t beat_count,
                                uint8_t* replies, size_t reply_count, uint64_t* clocks, size_t patience) {
    Design& design = enter(handle);
    const Port in = design.channels[channel].in, out = design.channels[channel].out;
    Progress progress{};
    size_t idle = 0;
    *out.ready = 1;
    while ((progress.sent < beat_count || progress.received < reply_count) &&
           progress.received <= reply_count && idle < patience) {
        *in.valid = progress.sent < beat_count;
        if (*in.valid) std::memcpy(in.data, beats + progress.sent * in.bytes, in.bytes);
        if (in.last) *in.last = progress.sent + 1 == beat_count;
        design.drive_clock(0);

        const bool accepted = *in.valid && *in.ready, replied = *out.valid;
        if (accepted) clocks[progress.sent] = progress.cycles;
        if (replied && progress.received < reply_count) {
            std::memcpy(replies + progress.received * out.bytes, out.data, out.bytes);
            clocks[beat_count + progress.received] = progress.cycles;
        }
        design.drive_clock(1);

        progress.sent += accepted;
        progress.received += replied;
        progress.cycles += progress.sent > 0;
        progress.waited += progress.sent == 0;
        idle = accepted || replied ? 0 : idle + 1;
    }
    *in.valid = 0;
    *out.ready = 0;
    return progress;
}
