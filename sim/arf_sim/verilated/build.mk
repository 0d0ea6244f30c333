# Compiles the units that build.py wrote, with the compiler and flags that Verilator was set up with.
include Vtop.mk

UNITS := $(patsubst %.cpp,%.o,$(wildcard fast_*.cpp slow_*.cpp))

# Code that runs once, at the start, is not worth optimising.
slow_%.o: override OPT_FAST := -O0

# The compiler's libstdc++ may be newer than the one in Python's process, so take a private copy.
# Compilers that ship no archive of it are their system's own.
ifneq ($(wildcard $(shell $(CXX) -print-file-name=libstdc++.a)),)
LDFLAGS += -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -s
endif

runtime.txt:
	echo $(VK_GLOBAL_OBJS) > $@

$(PRODUCT): $(UNITS)
	$(LINK) $(LDFLAGS) $^ $(LINK_ARGUMENTS) $(LDLIBS) -o $@
