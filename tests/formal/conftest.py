import pytest

from formal.proof import Proof


@pytest.fixture
def proof():
    return Proof()
