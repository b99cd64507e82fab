import pytest
from filelock import FileLock

from workflow.checkout import Checkout


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """The miniature study, run once for all test processes. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(folder.with_suffix(".lock")):
        (Checkout(folder) if folder.exists() else Checkout.create(folder)).run()
    return Checkout(folder)


@pytest.fixture
def done(finished, tmp_path):
    return finished.copy_to(tmp_path / "project")


@pytest.fixture
def fresh(tmp_path):
    return Checkout.create(tmp_path / "project")
