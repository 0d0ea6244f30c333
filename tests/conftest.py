import pytest


@pytest.fixture
def board():
    """A virtual board, just powered up, with the forest `link.tiny.SPEC`."""
    from boards.link.tiny import tiny_board

    with tiny_board() as board:
        yield board
