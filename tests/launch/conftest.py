import pytest

from support.running import PASSTIME
from support.starting import install_command


@pytest.fixture(scope="session")
def launcher(tmp_path_factory):
    return install_command(tmp_path_factory.mktemp("bin"))


@pytest.fixture(params=["command", "module"])
def start(request):
    """The words that start passtime."""
    return request.getfixturevalue("launcher") if request.param == "command" else PASSTIME
