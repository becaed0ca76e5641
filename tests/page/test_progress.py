import threading

import thalweg


def test_a_slow_run_is_stopped_with_its_rows_kept_and_goes_on_when_asked(tab, own_code):
    hurry = threading.Event()

    def slope(x, y):
        hurry.wait(0.02)
        return 2 * x, 4 * y

    def bowl(x, y):
        return x * x + 2 * y * y

    options = {"gradient": slope, "max_steps": 5000, "view": {"window": [-4, 4, -4, 4], "panels": ["map"]}}
    served = thalweg.serve(bowl, (3, 1), "gd:rate=1e-5", port=0, open_browser=False, block=False, **options)
    try:
        page = tab(url=served.address)
        page.until("state.runs[0].values.length > 3")
        page["progress"].get_by_role("button", name="Stop").press("Enter")
        page.until("state.runs[0].verdict?.message.startsWith('Interrupted')")
        assert 3 < page.read("state.runs[0].values.length") < 5000
        assert page.read("state.runs[0].values.length") > page.read("state.scene.stop.after[0]")
        hurry.set()
        page["progress"].get_by_role("button", name="Run to the end").click()
        page.until("state.runs[0].values.length === 5001", seconds=90)
        page["progress"].wait_for(state="detached")
        page.page.close()
    finally:
        served.stop()
