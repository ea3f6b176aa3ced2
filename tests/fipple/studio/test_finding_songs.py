import pytest
from playwright.sync_api import expect

from tests.support.web import chromium, new_page, press, sign_in


@pytest.fixture(scope="module")
def browser(need):
    need("chromium")
    with chromium() as opened:
        yield opened


def test_an_unknown_filter_is_refused(enrol):
    refusal = enrol().get("/songs", params={"occasion": "tuesday"})
    assert refusal.is_client_error and "christmas" in refusal.text


def test_the_library_page_filters(browser, studio, enrol):
    with new_page(browser) as page:
        sign_in(page, studio, enrol().name)
        press(page, "Library", "link")
        page.get_by_label("Instrument").select_option("piano")
        page.get_by_label("Occasion").select_option("christmas")
        page.get_by_label("Grade").select_option("1")
        expect(page.get_by_text("1 song", exact=True)).to_be_visible()
        expect(page.get_by_label("Practise Jingle Bells (piano)")).to_be_visible()
