# Compiles the units that build.py wrote, with the compiler and flags that Verilator was set up with.
include Vtop.mk

UNITS := $(patsubst %.cpp,%.o,$(wildcard fast_*.cpp) slow.cpp)

# Code that runs once, at the start, is not worth optimising.
slow.o: override OPT_FAST := -O0

runtime.txt:
	echo $(VK_GLOBAL_OBJS) > $@

$(PRODUCT): $(UNITS)
	$(LINK) $(LDFLAGS) $^ $(LINK_ARGUMENTS) $(LDLIBS) -o $@
