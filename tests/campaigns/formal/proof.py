"""States properties of a design, and has SymbiYosys prove them for all time and reach their covers."""

import subprocess
import sys
from pathlib import Path

from amaranth import Cat, ClockDomain, Const, Module, Mux, Signal, Value
from amaranth.back import rtlil
from amaranth.hdl import Assert, Assume, Cover, Fragment
from amaranth.lib import stream, wiring

from arf_hdl.gateware.parts.queue import queue
from arf_sim.tools import Requirement, find_simulator

# The Yosys that pip installs lacks ABC's model checker.
YOSYS = Requirement(program="yosys", minimum="0.40", companions=("yosys-abc", "yosys-smtbmc"))
SCRIPT = """\
[tasks]
prove
cover

[options]
prove: mode prove
prove: aigsmt none
prove: depth {induction}
cover: mode cover
cover: depth {depth}
timeout 900

[engines]
prove: {engine}
cover: smtbmc --unroll z3

[script]
read_rtlil design.il
proc
cd top
delete -port hinted
prove: connect -nounset -set hinted 1'b0
cover: connect -nounset -set hinted 1'b1
cd
prep -top top -flatten
prove: memory_map
opt -fast

[files]
design.il
"""


class Proof:
    """The design starts just out of reset. Its inputs are free, unless they are tied or assumed."""

    def __init__(self):
        self.m, self._inputs, self._hints = Module(), [], Signal(name="hinted")
        self.m.domains.sync = self._domain = ClockDomain()

    def add(self, component, **tied):
        """Elaborates it at once, so that properties can name what it creates."""
        self.m.submodules += Fragment.get(component, None)
        for path, member, value in component.signature.flatten(component):
            if member.flow == wiring.In and path[0] in tied:
                self.m.d.comb += value.eq(tied[path[0]])
            elif member.flow == wiring.In and not isinstance(value, Const):
                self._inputs.append(Value.cast(value))
        return component

    def any_stream(self, shape):
        output = stream.Signature(shape).create()
        self._inputs += [output.valid, Value.cast(output.payload)]
        return output

    def free(self, shape):
        self._inputs.append(Value.cast(signal := Signal(shape, name="free")))
        return signal

    def past(self, value):
        register = Signal(len(Value.cast(value)), name="past")
        self.m.d.sync += register.eq(value)
        return register

    def delayed(self, value, clocks):
        for _ in range(clocks):
            value = self.past(value)
        return value

    def count(self, up, down, most):
        return counter(self.m, up, down, most)

    def clocks_since(self, event, most):
        """1 in the clock after `event`. It starts at `most`, and stops there."""
        clocks = Signal(range(most + 1), name="since", init=most)
        self.m.d.sync += clocks.eq(Mux(event, 1, clocks + (clocks != most)))
        return clocks

    def assume(self, condition):
        self.m.d.comb += Assume(condition)

    def holds(self, condition):
        self.m.d.comb += Assert(condition)

    def reaches(self, condition):
        self.m.d.comb += Cover(condition)

    def hint(self, condition):
        """Narrows the search for the covers. The proof does without it."""
        self.assume(condition | ~self._hints)

    def _steady(self, valid, ready, payload):
        stalled = self.past(valid & ~ready)
        return stalled, ~stalled | valid & (self.past(payload) == Value.cast(payload))

    def sends(self, valid, ready, payload, unless=0):
        """The stream rule: an offer stays, unchanged, until it is taken."""
        stalled, steady = self._steady(valid, ready, payload)
        self.holds(steady | unless)
        self.reaches(stalled & ready)

    def sends_on(self, channel, unless=0):
        names = [name for name in channel.signature.members if name not in ("valid", "ready")]
        self.sends(channel.valid, channel.ready, Cat(getattr(channel, name) for name in names), unless)

    def receives_on(self, port):
        self.assume(self._steady(port.valid, port.ready, port.payload)[1])

    def run(self, folder, depth, induction=None):
        """The covers lie within `depth` clocks. With `induction`, a number of clocks, Z3 replaces ABC."""
        engine = "smtbmc --unroll z3" if induction else "abc pdr"
        ports = [self._domain.clk, self._hints, *(signal for signal in self._inputs if len(signal))]
        self.m.d.comb += self._domain.rst.eq(0)
        (folder / "proof.sby").write_text(SCRIPT.format(depth=depth, engine=engine, induction=induction or 1))
        design = rtlil.convert(self.m, ports=ports)
        assert 'FLAVOR "cover"' in design, "a proof needs a cover, or it may be vacuous"
        (folder / "design.il").write_text(design)
        for task in ("prove", "cover"):
            self._solve(folder, task)

    def _solve(self, folder, task):
        programs = Path(sys.executable).parent
        environment = find_simulator(YOSYS).environment
        environment["PATH"] += f":{programs}"  # for z3
        command = [programs / "yowasp-sby", "-f", "proof.sby", task]
        finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert "DONE (PASS" in finished.stdout, finished.stdout[-3000:] + finished.stderr


def transfer(port):
    return port.valid & port.ready


def counter(m, up, down, most):
    count = Signal(range(most + 2), name="count")
    m.d.sync += count.eq(count + up - down)
    return count


def guard_queues(monkeypatch, module, filled):
    """Every queue that `module` makes must never hold more than its depth. `filled` names those to fill.

    Returns the dict to which their outputs are added, by name.
    """
    outputs = {}

    def guarded(m, name, depth, push, item, *more):
        outputs[name] = output = queue(m, name, depth, push, item, *more)
        level = counter(m, push, transfer(output), depth)
        m.d.comb += [Assert(level <= depth), Cover(level >= filled.get(name, 1))]
        return output

    monkeypatch.setattr(module, "queue", guarded)
    return outputs


def shrink(monkeypatch, **constants):
    """Gives constants other values, in every module of the product that has them."""
    modules = [module for name, module in sys.modules.items() if name.startswith(("arf_hdl.", "arf_boards."))]
    for name, value in constants.items():
        owners = [module for module in modules if name in vars(module)]
        assert owners, f"no module has {name}"
        for module in owners:
            monkeypatch.setattr(module, name, value)


def spy(monkeypatch, module, name):
    """The list to which each instance of a class is added, as `module` creates it."""
    kind, made = getattr(module, name), []

    class Spied(kind):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            made.append(self)

    monkeypatch.setattr(module, name, Spied)
    return made
