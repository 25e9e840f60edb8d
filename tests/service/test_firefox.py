"""The page's main path in Firefox, on Postgres and Redis, behind nginx with TLS and a path prefix."""

import re
from pathlib import Path

import pandas as pd
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.service.client import table
from tests.service.proxies import Authority, Nginx
from tests.service.servers import eventually, program

MANUAL = Path(__file__).parents[2] / "docs/deployment.md"


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = program("firefox-esr"), True
    options.add_argument("--headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # so that it calls no other host
        "network.proxy.type": 0,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def test_from_two_files_to_a_report_a_plot_and_a_download(deployment, tmp_path):
    (tmp_path / "whole.csv").write_bytes(table())
    data = pd.read_csv(tmp_path / "whole.csv", index_col=0)
    data.pop("class").to_csv(tmp_path / "sheet.csv")
    data.T.to_csv(tmp_path / "genes.csv")
    location = re.search("```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    location = location.replace("http://127.0.0.1:8000", deployment.api.url)

    def find(path):
        waiting = WebDriverWait(browser, 120, 0.1, [StaleElementReferenceException])
        return waiting.until(lambda _: browser.find_element(By.XPATH, path))

    def labelled(label):
        return find(f"//*[@id=//label[.='{label}']/@for]")

    with Nginx(tmp_path, Authority(tmp_path / "ca"), location) as proxy, firefox(tmp_path) as browser:
        browser.get(f"https://127.0.0.1:{proxy.port}/rfselect/#key={deployment.api.client().secret}")
        find("//input[@name='file']").send_keys(f"{tmp_path}/sheet.csv\n{tmp_path}/genes.csv")
        find("//button[.='Read the data']").click()
        find("//*[@class='corner']//th[.='gene0']")
        Select(labelled("Outcome")).select_by_visible_text("class")
        labelled("Your reference").send_keys("fox")
        browser.refresh()
        find("//dd[.='“case” against “control”']")
        find("//button[.='Start']").click()

        browser.switch_to.frame(find("//iframe"))
        assert "of 200 variables are related to “class”" in find("//h1").text
        browser.switch_to.default_content()
        find("//a[.='Variables']").click()
        find("//button[.='gene0']").click()
        plot = find("//dialog//img")
        eventually(lambda: plot.get_property("naturalWidth"))
        find("//button[.='Close']").click()
        find("//button[.='Download the table']").click()
        saved = eventually(
            lambda: [path for path in tmp_path.glob("genes_class_*_fox_*.csv") if path.stat().st_size]
        )
    assert set(pd.read_csv(saved[0])["name"][:5]) == {f"gene{number}" for number in range(5)}
