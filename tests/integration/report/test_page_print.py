"""The page on paper, read back from the PDF that Chromium prints."""

import pypdfium2
import pytest

from tests.unit.nodes.world import World
from tests.unit.report.fleets import datacentre_report, fault, machine, report_of, report_with_text, server

# The margin is 12 mm, in points, less a rounding.
MARGIN = 33


def printed(page, paper="A4"):
    """Each sheet's text, without its spaces, since a line may break anywhere. None of it may be in a side's margin."""
    sheets = []
    with pypdfium2.PdfDocument(page.pdf(format=paper)) as document:
        for sheet in document:
            text = sheet.get_textpage()
            boxes = [text.get_rect(number) for number in range(text.count_rects())]
            assert MARGIN < min(box[0] for box in boxes) < max(box[2] for box in boxes) < sheet.get_width() - MARGIN
            # PDFium gives a hyphen at a line's end as a noncharacter.
            sheets.append(packed(text.get_text_range().replace("\ufffe", "-")))
    return sheets


def packed(text):
    return "".join(text.split())


def missing(texts, sheet):
    return [text for text in texts if packed(text) not in sheet]


def test_the_whole_report_fits_a4_and_every_sheet_of_the_table_has_its_headings(show):
    report = datacentre_report()
    sheets = printed(show(report, color_scheme="dark"))
    first = next(number for number, sheet in enumerate(sheets) if "Machines125" in sheet)
    assert len(sheets[first:]) > 2
    for number, sheet in enumerate(sheets[first:], first + 1):
        assert missing(["Node Pool Health Security Remarks", "Fleet report", f"{number} of {len(sheets)}"], sheet) == []
    table = [each["name"] for each in report["machines"]] + [each["summary"] for each in report["attention"]]
    assert missing(table, "".join(sheets[first:])) == []
    held = [each[key] for each in report["attention"] if each["kind"] == "held" for key in ("reason", "command")]
    assert (len(held), missing(held, "".join(sheets[: first + 1]))) == (4, [])


def test_long_words_stay_on_the_paper(show):
    text = "x" * 200 + "end"
    assert "".join(printed(show(report_with_text(text)))).count(text) > 5


def test_a_filtered_table_prints_alone_and_says_how_it_was_filtered(show):
    (sheet,) = printed(show(datacentre_report(), "#q=iLO+5&pick=health:Degraded"))
    assert missing(["3 of 125", "iLO 5", "Degraded health", *map(server, (41, 58, 72))], sheet) == []
    assert server(114) not in sheet


@pytest.mark.parametrize("width", [390, 1360])
def test_an_open_machine_prints_as_a_ticket_of_one_sheet(show, width):
    report, name = datacentre_report(), server(41)
    page = show(report, f"#machine={name}", width)
    (sheet,) = printed(page)
    own = [each[key] for each in report["attention"] if each["name"] == name for key in ("summary", "command")]
    serial = machine(report, name)["hardware"]["serial"]
    assert missing([serial, "Box 1 Bay 3", "P10652-001", "S4YPNA0R301742", "kafka/kafka-41-0", *own], sheet) == []
    assert (sheet.count(serial), server(58) in sheet) == (1, False)
    assert page.get_by_role("button", name="Close").is_visible()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_ticket_of_50_dead_drives_and_110_pods_is_still_one_sheet(show, paper):
    drives = [
        fault("storage", "Critical", f"bay {bay}", model="MO003200KXAVU", serial=f"S4Y{bay}Z") for bay in range(50)
    ]
    world = World().add("a", hardware=drives[0] | {"health.findings": [each["health.findings"][0] for each in drives]})
    for number in range(110):
        world.add_pod(f"a-deployment-with-a-long-name-7d4b9c8f6d-{number}", "a")
    (sheet,) = printed(show(report_of(world), "#machine=a"), paper)
    assert missing([*(f"S4Y{bay}Z" for bay in range(50)), "Pods 110", "and 90 more"], sheet) == []
