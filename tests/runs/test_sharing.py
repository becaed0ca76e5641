import gc
import weakref

from thalweg.runs.driver import drive
from thalweg.scene.scene import read_scene

SCENE = {"problem": {"kind": "family", "name": "soft_valley", "dimension": 20}, "methods": ["gd", "lbfgs"]}


def test_the_runs_of_a_scene_share_one_plane():
    scene = read_scene(SCENE)
    assert drive(scene, 0).plane is drive(scene, 1).plane is not None


def test_an_abandoned_run_is_freed_without_the_garbage_collector():
    driver = drive(read_scene(SCENE), 0)
    driver.advance(to_row=3)
    left = weakref.ref(driver)
    gc.disable()
    try:
        del driver
        assert left() is None
    finally:
        gc.enable()
