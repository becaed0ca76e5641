import os
import subprocess
import sys

LONGEST_NUMBERS = """
import json
import numpy as np
from thalweg.protocol.translation import json_in

for count in range(0, 700, 23):
    column = np.full(count, -1.2345678901234567e-100)
    for padding in range(0, 4000, 101):
        for language in (None, "zh"):
            text = json_in(language, {"id": "x" * padding, "values": column, "more": column})
    assert json.loads(text)["values"] == column.tolist()
"""


def test_columns_of_the_longest_numbers_stay_inside_their_buffer():
    # This allocator ends the process at the first write past the end of a block.
    guarded = os.environ | {"PYTHONMALLOC": "debug"}
    assert subprocess.run([sys.executable, "-c", LONGEST_NUMBERS], env=guarded).returncode == 0
