// What the loops share.

#include "verilated.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

constexpr int RANDOM_INITIAL_VALUES = 2;
constexpr int SEED = 1;

struct Context : VerilatedContext {
    Context() {
        threads(1);
        randReset(RANDOM_INITIAL_VALUES);
        randSeed(SEED);
    }
};

// Verilator reaches its context through a thread-local pointer, which another instance may have set.
template <typename Design>
Design& enter_as(void* handle) {
    auto& design = *static_cast<Design*>(handle);
    Verilated::threadContextp(&design.context);
    return design;
}

}  // namespace
