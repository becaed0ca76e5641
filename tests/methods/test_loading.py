import subprocess
import sys

SCRIPT = """
import sys, thalweg
thalweg.run("x^2", 1, "bfgs")
assert "thalweg.methods.adam" not in sys.modules
try:
    class Adam(thalweg.Method):
        def steps(self, f, p): ...
except thalweg.InputError:
    from thalweg import *
    assert Adam.__module__ == "thalweg.methods.adam"
else:
    sys.exit("A built-in method lost its name.")
"""


def test_a_method_that_is_not_loaded_yet_keeps_its_name():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
