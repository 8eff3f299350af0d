"""Takes the manual's pictures of the page. They look best with the font Inter installed.

python -m tests.integration.report.pictures
"""

from plugins.plugin_utils._page.render import as_html
from tests.integration.report.browser import press, running_browser
from tests.lab.binaries import ROOT
from tests.unit.report.fleets import datacentre_report


def down_to(page, selector):
    box = page.locator(selector).bounding_box()
    return {"x": 0, "y": 0, "width": page.viewport_size["width"], "height": box["y"] + box["height"] + 12}


if __name__ == "__main__":
    with running_browser() as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 1400})
        page.set_content(as_html(datacentre_report()))
        page.screenshot(path=ROOT / "docs/images/report.png", clip=down_to(page, "#pools"))
        press(page, "Degraded security")
        page.locator("#search").fill("iLO 5 rack in (rack2, rack3)")
        page.screenshot(path=ROOT / "docs/images/report-filter.png", clip=down_to(page, ".legend"))
