import pytest

from clustervet.indices import INDICES


@pytest.fixture(autouse=True)
def _forget_registered_indices():
    """Examples register indices of their own."""
    built_in = dict(INDICES)
    yield
    INDICES.clear()
    INDICES.update(built_in)
