import pytest

from tests.chats.api.endpoint import MockEndpoint


@pytest.fixture
def endpoint():
    with MockEndpoint() as endpoint:
        yield endpoint


@pytest.fixture
def elsewhere():
    """Another origin, which must hear nothing."""
    with MockEndpoint() as endpoint:
        yield endpoint
