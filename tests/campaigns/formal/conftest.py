import pytest

from campaigns.formal.proof import Proof


@pytest.fixture
def proof():
    return Proof()
