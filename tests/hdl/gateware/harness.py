"""Tiny specifications, and a bench that clocks one component by hand on Amaranth's simulator."""

from amaranth import ClockDomain, Module, Shape, Signal, Value
from amaranth.lib import data
from amaranth.sim import Simulator

from arf_hdl.gateware.block import Block
from arf_hdl.gateware.layouts import Layouts
from arf_hdl.spec import BinaryFeature, Hardware, IntegerFeature, Label, Learner, NominalFeature, Spec
from arf_hdl.timing import SLOWEST_REVISIT

# Four tests deal these into two groups, of three features and of two.
MIXED = (
    IntegerFeature(name="count", bits=4),
    NominalFeature(name="colour", values=tuple("abcdef")),
    BinaryFeature(name="flag"),
    IntegerFeature(name="size", bits=5),
    IntegerFeature(name="offset", bits=3, signed=True),
)
BINARY = tuple(BinaryFeature(name=f"bit{n}") for n in range(3))

_TINY = {"trees": 2, "depth": 3, "level_nodes": 4, "leaves": 8, "slots": 2, "tests": 4, "delay": 4}
_LEAST = {"trees": 1, "depth": 1, "slots": 1, "tests": 2, "delay": 0, "tag_bits": 1, "background": False}
_DELAY_FOR_REVISIT = {2: 23, 3: 15, 4: 11, 5: 4}
REVISITS = tuple(_DELAY_FOR_REVISIT)
GRACE, POISSON_MEAN = Learner().grace, Learner().poisson_mean


def tiny_spec(features=MIXED, classes=3, **settings):
    """`settings` may be the learner's or the hardware's."""
    hardware = {name: settings.pop(name) for name in Hardware.model_fields if name in settings}
    return Spec(
        features=features,
        label=Label(name="label", classes=tuple(map(str, range(classes)))),
        learner=Learner(**_TINY | settings),
        hardware=Hardware(**hardware),
    )


def tiny(**settings):
    return Layouts(tiny_spec(**settings))


def least_spec(**settings):
    """About the smallest forest that there is."""
    return tiny_spec(BINARY[:1], classes=2, **_LEAST | settings)


def least(**settings):
    return Layouts(least_spec(**settings))


def paced(revisit, **settings):
    """Tiny layouts, with a `delay` that makes a lane of few members choose this `revisit`."""
    layouts = tiny(**{"delay": _DELAY_FOR_REVISIT[revisit]} | settings)
    assert layouts.timing.revisit == revisit
    return layouts


def random_codes(rng, layouts):
    return [rng.getrandbits(bits) for bits in layouts.geometry.feature_bits]


def goes_left(layouts, feature, codes, threshold):
    ordered = layouts.geometry.spec.features[feature].ordered
    return codes[feature] <= threshold if ordered else codes[feature] == threshold


class Record(dict):
    """A struct's fields, as keys or as attributes."""

    __getattr__ = dict.__getitem__

    def only(self, *names):
        return tuple(self[name] for name in names)


def encode(shape, value):
    """The bits of a number, of a dict for a struct, or of a list for a vector. Fields not given are zero."""
    if not isinstance(value, dict | list):
        return int(value) % 2 ** Shape.cast(shape).width
    fields = value.items() if isinstance(value, dict) else enumerate(value)
    return sum(encode(shape[key].shape, item) << shape[key].offset for key, item in fields)


def decode(shape, bits):
    if isinstance(shape, data.Layout):
        fields = Record({key: decode(field.shape, bits >> field.offset) for key, field in shape})
        return fields if isinstance(shape, data.StructLayout) else list(fields.values())
    shape = Shape.cast(shape)
    sign = 2**shape.width // 2 * shape.signed
    return (bits % 2**shape.width ^ sign) - sign


class Bench:
    """Time passes only in `tick`, so a test is plain code with nothing to await."""

    def __init__(self, dut):
        self.dut, self.clock, self.domain = dut, 0, ClockDomain("sync")
        top = Module()
        top.domains.sync = self.domain
        top.submodules.dut = dut

        async def keep_context(context):
            self._context = context

        simulator = Simulator(top)
        simulator.add_testbench(keep_context)
        simulator.run()

    def get(self, port):
        return decode(port.shape(), self._context.get(Value.cast(port)))

    def set(self, port, value):
        self._context.set(Value.cast(port), encode(port.shape(), value))

    def drive(self, **ports):
        for name, value in ports.items():
            self.set(getattr(self.dut, name), value)

    def tick(self, clocks=1):
        for _ in range(clocks):
            self.set(self.domain.clk, 1)
            self.set(self.domain.clk, 0)
            self.clock += 1

    def pipe(self, items, outputs, latency, *, late=None, spacing=None):
        """Gives each item's inputs, `spacing` clocks apart, and returns the outputs `latency` clocks on.

        An input is there for one clock only, `late[name]` clocks after its item. `features` is held.
        By default the items are as close as the visits to one tree can be.
        """
        spacing = spacing or self.dut.timing.revisit
        inputs = {}
        for number, item in enumerate(items):
            for name, value in item.items():
                inputs.setdefault(number * spacing + (late or {}).get(name, 0), {})[name] = value
        due = range(latency, latency + len(items) * spacing, spacing)
        results, pulsed = [], {}
        for clock in range(due[-1] + SLOWEST_REVISIT):
            self.drive(**pulsed | inputs.get(clock, {}))
            pulsed = dict.fromkeys(inputs.get(clock, {}).keys() - {"features"}, 0)
            if clock in due:
                results.append(Record({name: self.get(getattr(self.dut, name)) for name in outputs}))
            self.tick()
        return results

    def offer(self, stream, waiting, willing=True):
        """Offers the first of `waiting` in this clock, and removes and returns it if it is taken."""
        offering = bool(waiting) and willing
        self.set(stream.valid, offering)
        if offering:
            self.set(stream.payload, waiting[0])
        return waiting.pop(0) if offering and self.get(stream.ready) else None

    def accept(self, stream, received, willing=True):
        """Appends to `received` whatever is handed over in this clock."""
        self.set(stream.ready, willing)
        if willing and self.get(stream.valid):
            received.append(self.get(stream.payload))

    def exchange(self, source, items, sink, count, *, ready=lambda: True):
        """Sends `items`, and returns the first `count` answers."""
        waiting, received = list(items), []
        for _ in range(500 + 50 * len(waiting)):
            self.set(sink.ready, willing := ready())  # first, since the source's `ready` may follow it
            self.offer(source, waiting)
            self.accept(sink, received, willing)
            self.tick()
            if not waiting and len(received) >= count:
                self.set(source.valid, 0)
                return received
        raise AssertionError(f"stuck with {len(waiting)} to send and {len(received)} of {count} received")

    def load(self, region, address, /, **fields):
        """Writes a row through the state bus. `address` counts rows across the lane's members."""
        bits = encode(self.dut.layouts.row(region), fields)
        self.pipe([{"access": self._access(region, address) | {"write": 1, "data": bits}}], [], 0)

    def read(self, region, address):
        (reply,) = self.pipe([{"access": self._access(region, address)}], ["found"], self.dut.ACCESS_LATENCY)
        return decode(self.dut.layouts.row(region), reply.found)

    def _access(self, region, address):
        state = self.dut.layouts.state
        member, row = divmod(address, state[region].rows)
        return {"valid": 1, "region": state.number(region), "member": member, "row": row}


def bench_of(build, base=Block, layouts=None, **ports):
    """A bench for a block that `build` describes. `ports` are the shapes of its signals."""
    block = type("Example", (base,), {"build": build})(layouts or tiny())
    vars(block).update({name: Signal(shape, name=name) for name, shape in ports.items()})
    return Bench(block)
