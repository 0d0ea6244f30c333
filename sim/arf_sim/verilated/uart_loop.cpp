// Clocks a Verilated design, and plays the UART at the other end of its rx and tx pins. uart.py is the caller.

#include <cstdint>

#include "Vtop.h"
#include "loop.h"

namespace {

constexpr int STOP_BIT = 9;
constexpr int IDLE = -1;

// One direction of the line. `phase` is the part of the bit that has passed.
struct Shifter {
    int bit = IDLE;
    unsigned levels = 0;
    double phase = 0;

    bool bit_ends(double bits_per_clock) {
        phase += bits_per_clock;
        if (phase < 1) return false;
        phase -= 1;
        return true;
    }
};

struct Design {
    Context context;
    Vtop top{&context};
    Shifter out, in;
    bool last_tx = true;
    uint64_t quiet = 0;

    void clock() {
        top.clk = 0;
        top.eval();
        top.clk = 1;
        top.eval();
    }
};

Design& enter(void* handle) { return enter_as<Design>(handle); }

}  // namespace

struct Progress {
    uint64_t sent, received, cycles, idle;
};

EXPORT void* design_open() { return new Design; }

EXPORT void design_close(void* handle) { delete &enter(handle); }

EXPORT void design_reset(void* handle) {
    Design& design = enter(handle);
    design.top.rst = design.top.rx = 1;
    design.clock();
    design.top.rst = 0;
    design.quiet = 0;
}

EXPORT uint32_t design_status(void* handle) { return enter(handle).top.status; }

// Runs for `cycles`, or until the line and the `active` bits of the status have been quiet for `patience`.
// `received` has room for a byte in each cycle.
EXPORT Progress design_run(void* handle, const uint8_t* bytes, size_t count, uint8_t* received, size_t cycles,
                           size_t active, size_t patience, double bits_per_clock) {
    Design& design = enter(handle);
    Shifter &out = design.out, &in = design.in;
    Progress progress{};
    while (progress.cycles < cycles && !progress.idle) {
        if (out.bit == IDLE && progress.sent < count) {
            out.levels = 1 << STOP_BIT | bytes[progress.sent++] << 1;
            out.bit = 0;
        }
        design.top.rx = out.bit == IDLE || out.levels >> out.bit & 1;
        design.clock();
        progress.cycles++;
        if (out.bit != IDLE && out.bit_ends(bits_per_clock) && out.bit++ == STOP_BIT) out.bit = IDLE;

        const bool tx = design.top.tx;
        if (in.bit == IDLE) {
            if (design.last_tx && !tx) in = Shifter{0, 0, 0.5 + bits_per_clock / 2};
        } else if (in.bit_ends(bits_per_clock)) {
            in.levels |= tx << in.bit;
            if (in.bit++ == STOP_BIT) {
                received[progress.received++] = in.levels >> 1;
                in.bit = IDLE;
            }
        }
        design.last_tx = tx;

        const bool busy = out.bit != IDLE || in.bit != IDLE || design.top.status & active;
        design.quiet = busy ? 0 : design.quiet + 1;
        progress.idle = design.quiet >= patience && progress.sent == count;
    }
    return progress;
}
