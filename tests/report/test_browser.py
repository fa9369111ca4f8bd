import shutil

import pytest

pytestmark = pytest.mark.slow


def test_the_page_loads_offline_with_every_figure_and_fits_a_phone(whole_report, tmp_path):
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    alone = shutil.copy(whole_report / "report.html", tmp_path)
    errors, requests = [], []
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"file://{alone}")

        verdicts = page.locator("table").first.bounding_box()
        assert verdicts["y"] + verdicts["height"] <= 800
        assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        widths = page.evaluate("[...document.images].map(image => image.complete && image.naturalWidth)")
        assert len(widths) == len(list(whole_report.rglob("*.svg")))
        assert all(widths)
        for width in 1280, 720, 340:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        browser.close()
    assert not errors
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]
