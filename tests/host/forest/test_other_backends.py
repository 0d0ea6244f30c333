"""Both libraries' methods give the model's answers on the Verilog and on a virtual board."""

import pytest
from sklearn.model_selection import GridSearchCV

from arf_fpga import ArfError, Forest
from arf_sim.rtl import RtlForest
from host.forest.habits import X, Y, use_every_method
from tiny_forest import BAUD, SPEC


def test_on_the_verilog():
    assert use_every_method(Forest(SPEC, "rtl")) == use_every_method(Forest(SPEC))


def test_on_a_board(board):
    assert use_every_method(Forest(SPEC, "serial", port=board.port, baud=BAUD)) == use_every_method(
        Forest(SPEC)
    )


def test_the_forests_of_a_search_take_turns_on_a_board(board):
    def scores(forest):
        forest.close()
        search = GridSearchCV(forest, {"passes": [1, 3]}, cv=2, error_score="raise").fit(X, Y)
        return search.cv_results_["mean_test_score"].tolist(), search.predict(X).tolist()

    assert scores(Forest(SPEC, "serial", port=board.port, baud=BAUD)) == scores(Forest(SPEC))


def test_a_refused_fit_leaves_the_board_as_it_was(board):
    with Forest(SPEC, "serial", port=board.port, baud=BAUD, passes=2).fit(X, Y) as forest:
        before = forest.predict_proba(X)
        with pytest.raises(ArfError, match="'big' is not a number"):
            forest.fit(X.assign(x="big"), Y)
        assert (forest.predict_proba(X) == before).all()


@pytest.mark.slow
def test_a_stream_moves_to_the_verilog_once_its_specification_is_settled():
    rows = list(zip(X.to_dict("records"), Y, strict=True)) * 12
    rows += [({"x": 5.0, "colour": "pink"}, "new")] * 30
    verilog, model = (Forest(backend=backend, trees=2, depth=3) for backend in ("rtl", "model"))
    for x, y in rows:
        assert verilog.predict_proba_one(x) == model.predict_proba_one(x)
        verilog.learn_one(x, y), model.learn_one(x, y)
    assert isinstance(verilog.backend, RtlForest)
