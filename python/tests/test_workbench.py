"""The page, in Chromium."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import DOG, named, run
from playwright.sync_api import Page, expect, sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def page(server: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        problems: list[object] = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request",
            lambda request: None if server in request.url else problems.append(request),
        )
        page.goto(f"http://{server}/")
        yield page
        assert problems == []


def submit(page: Page, text: str) -> None:
    page.fill("#input", text)
    page.click("#go")


def test_a_sentence_is_ranked_drawn_and_explained(page: Page) -> None:
    submit(page, "Kim gave the dog a ball.")
    expect(page.locator("#results")).to_contain_text("Kim gave a ball to the dog.")
    expect(page.locator("#graph svg")).to_contain_text("_give_v_1")
    expect(page.locator("#drawing svg")).to_contain_text("head_complement")
    expect(page.locator("#why tr").first).to_be_visible()


def test_a_marked_sentence_exports_as_training_data(page: Page, tmp_path: Path) -> None:
    page.get_by_role("button", name="an MRS").click()
    expect(page.locator("#results")).to_contain_text("barked")
    second = page.locator("#results li").nth(1)
    second.get_by_role("button", name="Better").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export choices.jsonl (1)").click()
    download.value.save_as(data := tmp_path / "choices.jsonl")
    assert (
        json.loads(data.read_text())["reference"]
        == second.locator(".sentence").inner_text()
    )
    assert run("locute", "train", data, "-o", tmp_path / "model").returncode == 0


def test_a_tree_is_realized(page: Page) -> None:
    page.get_by_role("button", name="a tree").click()
    expect(page.locator("#results")).to_contain_text("dogs barked.")
    expect(page.locator("#drawing svg")).to_contain_text("nsubj")


def test_it_says_why_nothing_came_out(page: Page) -> None:
    submit(page, DOG.replace("h5 qeq h7", "h5 qeq h9"))
    expect(page.locator("#messages")).to_contain_text("h9 labels nothing")


def test_text_stays_text(page: Page) -> None:
    submit(page, named("<i>Kim</i>"))
    expect(page.locator("#results")).to_contain_text("</i> barks.")
    expect(page.locator("#graph")).to_contain_text("<i>Kim</i>")
    expect(page.locator("main i")).to_have_count(0)
