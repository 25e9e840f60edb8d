"""The manual's pictures, by following the walk-through on simulated counts: `python -m docs.pictures.make`"""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from tests.page.visiting import choose, chromium, csv_file, field, first_cells, follow, press, visit
from tests.service.servers import serve

FOLDER = Path(__file__).parent
SAMPLES, GENES, MARKERS = 60, 2000, 30


def study():
    """Negative binomial counts, with unequal depths, a batch effect, and markers of the response."""
    random = np.random.default_rng(1)
    responds, batch = np.arange(SAMPLES) % 2, np.arange(SAMPLES) // 20
    effects = np.zeros(GENES)
    effects[random.choice(GENES, MARKERS, replace=False)] = random.choice([-1, 1], MARKERS) * random.uniform(
        0.3, 0.7, MARKERS
    )
    logs = random.normal(5, 1.3, (GENES, 1)) + random.normal(0, 0.3, SAMPLES) + np.outer(effects, responds)
    logs += random.normal(0, 0.2, (GENES, 3))[:, batch]
    ids, genes = [f"sample{at + 1:02}" for at in range(SAMPLES)], [f"gene{at + 1:04}" for at in range(GENES)]
    counts = pd.DataFrame(random.negative_binomial(6, 6 / (6 + np.exp(logs))), genes, ids)
    sheet = {
        "response": np.where(responds, "responder", "non-responder"),
        "batch": np.array(["A", "B", "C"])[batch],
        "age": random.integers(35, 80, SAMPLES),
    }
    return [
        csv_file("counts.csv", counts.to_csv(index_label="gene")),
        csv_file("samples.csv", pd.DataFrame(sheet, ids).to_csv(index_label="sample")),
    ]


def picture(element, path, height=None):
    image = Image.open(io.BytesIO(element.screenshot())).convert("RGB")
    image = image.crop((0, 0, image.width, height or image.height))
    image.quantize(256, Image.Quantize.MEDIANCUT).save(path, optimize=True)


def picture_of_report(page, path):
    """Down to the end of its first plot."""
    frame, figure = page.locator("iframe"), page.frame_locator("iframe").locator("figure").first
    figure.wait_for()
    page.wait_for_function("document.querySelector('iframe').style.height")
    box = figure.bounding_box()
    picture(frame, path, round(box["y"] + box["height"] - frame.bounding_box()["y"]) + 20)


def walk_through(page):
    field(page, "Data file").set_input_files(study())
    press(page, "Read the data")
    page.locator(".corner table").wait_for()
    picture(page.locator("section").first, FOLDER / "understood.png")

    for label, column in {"Outcome": "response", "Batches": "batch", "Covariates": "age"}.items():
        choose(page, label, column)
    choose(page, "Reference class", "non-responder")
    page.locator("summary", has_text="Method and forest").click()
    field(page, "Seed").fill("1")
    page.locator("summary", has_text="Method and forest").click()
    expect(page.locator(".before [role=status]:not([aria-busy])")).to_contain_text("age")
    picture(page.locator("form"), FOLDER / "form.png")
    press(page, "Start")
    picture_of_report(page, FOLDER.parent / "report.png")

    follow(page, "Variables")
    first_cells(page).first.wait_for()
    picture(page.locator("section"), FOLDER / "variables.png", 400)

    follow(page, "Run again with changes")
    choose(page, "What to do", "Build a predictive panel")
    field(page, "Panel size").fill("5")
    choose(page, "Model", "A linear score")
    press(page, "Start")
    picture_of_report(page, FOLDER / "panel.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as service, chromium() as browser:
        address = f"{service.url}/#key={service.client('ada').secret}"
        with visit(browser, address, viewport={"width": 920, "height": 800}) as page:
            walk_through(page)
