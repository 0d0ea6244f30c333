from arf_fpga import Forest
from boards.link.tiny import SPEC
from host.forest.habits import use_every_method


def test_the_methods_of_river_and_scikit_learn_give_the_models_answers(machine):
    assert use_every_method(Forest(SPEC, "xrt", xclbin="arf.xclbin")) == use_every_method(Forest(SPEC))
