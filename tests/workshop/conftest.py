import pytest

from tests.support.marian import make_marian


@pytest.fixture(scope="session")
def tiny_marian(tmp_path_factory):
    """English to Chinese, with both scripts. Read only."""
    return make_marian(tmp_path_factory.mktemp("marian") / "opus-mt-en-zh", "en-zh")
