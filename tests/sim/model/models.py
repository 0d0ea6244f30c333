"""Golden models of byte-sized features, and the samples that they take."""

import numpy as np

from arf_hdl.samples import Mode, Samples
from arf_hdl.spec import IntegerFeature, Label, Learner, Spec
from arf_sim.model import Model

BYTES = tuple(IntegerFeature(name=f"byte{n}", bits=8) for n in range(4))


def make_model(features=BYTES, classes=2, **settings):
    label = Label(name="label", classes=tuple(map(str, range(classes))))
    return Model(Spec(features=features, label=label, learner=Learner(**settings)))


def samples(codes, labels, modes=Mode.PREDICT | Mode.LEARN):
    return Samples(codes.astype(np.uint32), labels.astype(np.uint8), np.full(len(labels), modes, np.uint8))
