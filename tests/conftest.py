import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    folder = os.environ.get("MASKGAUGE_DATA")
    if not folder:
        pytest.skip("needs real data: set MASKGAUGE_DATA to its folder")
    assert Path(folder).is_dir(), f"MASKGAUGE_DATA is {folder}, which is not a folder"
    return Path(folder).resolve()
