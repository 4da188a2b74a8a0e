from contextlib import ExitStack

import pytest

from hayakoe_wyoming import Engine
from hayakoe_wyoming.web.access import Access
from tests.web.site import served


@pytest.fixture(scope="module")
def site(setup):
    """For tests that change nothing."""
    with Engine(setup) as engine, served(engine, Access.checked("127.0.0.1:0")) as site:
        yield site


@pytest.fixture
def make_site(make_engine):
    with ExitStack() as stack:

        def make(token=None, is_ingress=False, **changes):
            access = Access.checked("127.0.0.1:0", token, is_ingress)
            return stack.enter_context(served(make_engine(**changes), access))

        yield make


@pytest.fixture
def quiet_site(make_site):
    """Loads no model."""
    return make_site(voices=["open-jtalk-mei"])
