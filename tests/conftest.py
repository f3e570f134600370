from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tway

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


@pytest.fixture
def bookshop_file():
    return Path(__file__).parents[1] / "examples" / "bookshop.pict"


@pytest.fixture
def bookshop(bookshop_file):
    return tway.Model.read(bookshop_file)


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file, and give its path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
