from importlib.util import find_spec

import pytest

collect_ignore_glob = [] if find_spec("torch") else ["test_*.py"]


@pytest.fixture(autouse=True)
def _seeded(own_code):
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
