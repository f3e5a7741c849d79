"""The page, in Debian's Chromium, at a phone's size."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.server import PATIENCE

expect.set_options(timeout=PATIENCE * 1000)
SRT = "1\n00:00:01,000 --> 00:00:02,500\nThe wind is strong.\n"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    def open_page(server, locale):
        page = browser.new_page(locale=locale, viewport={"width": 360, "height": 740})
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or trouble.append(r.url))
        page.goto(f"http://127.0.0.1:{server.http_port}/")
        expect(page.locator("#pairs")).to_contain_text("en → de")
        return page

    trouble = []
    yield open_page
    assert not trouble


def test_text_stays_text_and_the_page_fits_a_phone(serve, visit, tmp_path):
    page = visit(serve("--http-port", 0), "en-GB")
    markup = "</textarea><img src=x onerror=alert(1)>"
    page.select_option("#source", "en")
    page.get_by_label("Text").fill(f"The wind is strong.\n{markup}")
    page.get_by_role("button", name="Translate").click()
    expect(page.locator("#translate")).to_be_enabled()
    assert page.input_value("#result") == f"Der Wind ist stark.\n{markup}"
    assert page.locator("img").count() == 0
    expect(page.locator("#load")).to_have_text("0/8, ready")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
    page.screenshot(path=tmp_path / "phone.png", full_page=True)


def test_in_chinese_with_a_key_and_a_dropped_file(serve, visit, key_file, tmp_path):
    page = visit(serve("--http-port", 0, "--key-file", key_file), "zh-CN")
    page.evaluate(DROP, ["<b>film.srt", SRT])
    expect(page.get_by_role("alert")).to_contain_text("请输入正确的密钥")
    page.get_by_label("密钥").fill("Open-Sesame")
    page.evaluate(DROP, ["<b>film.srt", SRT])
    with page.expect_download() as download:
        page.get_by_role("link", name="保存 <b>film.de.srt").click()
    saved = Path(download.value.path()).read_text()
    assert saved.strip() == SRT.replace("The wind is strong.", "Der Wind ist stark.").strip()
    page.set_viewport_size({"width": 1000, "height": 740})
    page.screenshot(path=tmp_path / "desk.png")
    page.get_by_role("button", name="English").click()
    expect(page.locator("#translate")).to_have_text("Translate")
