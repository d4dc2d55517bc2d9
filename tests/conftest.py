import os

import pytest
from hypothesis import settings

from tools import lab

pytest.register_assert_rewrite("tests.support")
settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_signatures(tmp_path_factory):
    """`aifabric init` signs notebooks, which must not touch the user's own Jupyter."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", str(tmp_path_factory.mktemp("jupyter")))
        yield


@pytest.fixture(scope="module")
def browser():
    if lab.find_chromium() is None:
        reason = "no Chromium on the PATH or in AIFABRIC_CHROMIUM"
        if os.environ.get("AIFABRIC_REQUIRE_BROWSER"):
            pytest.fail(reason)
        pytest.skip(reason)
    with lab.chromium() as running:
        yield running
