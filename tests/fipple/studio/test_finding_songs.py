from playwright.sync_api import expect

from tests.support.web import new_page, press, sign_in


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


def test_a_tune_book_has_pages_of_its_own_and_every_picker_searches(browser, studio, enrol):
    parent = enrol(adult=True)
    child = enrol(parent)
    book = "".join(f"X:{n}\nT:Quince reel {n}\nL:1/4\nK:C\n{'BGAF|' * n}d4|\n\n" for n in range(1, 13))
    titles = parent.post("/songs?name=book.abc", content=book.encode()).json()["titles"]
    with new_page(browser, width=360, height=700) as page:
        sign_in(page, studio, parent.name)
        press(page, "Library", "link")
        added, built_in = (page.get_by_role("region", name=name) for name in ("Added here", "Built in"))
        expect(added.locator("h3")).to_have_count(10)
        expect(built_in.locator("h3")).to_have_count(20)
        assert added.bounding_box()["y"] - page.locator("h1").bounding_box()["y"] < 700 * 0.4
        first_page = built_in.locator("h3").all_inner_texts()
        built_in.get_by_role("button", name="Next").click()
        expect(built_in).to_contain_text("Page 2 of")
        assert not {*first_page} & {*built_in.locator("h3").all_inner_texts()}
        page.get_by_text("Filters").click()
        page.get_by_label("Source").select_option("built_in")
        expect(added).to_be_hidden()
        expect(built_in.locator("h3")).to_have_text(first_page)

        for address in (f"person?id={child.id}", "recordings"):
            page.goto(f"{studio.url}/#/{address}")
            expect(page.locator("body")).to_have_attribute("data-page", address.partition("?")[0])
            page.get_by_label("Search by title or composer").fill("quince reel 12")
            expect(page.locator(".picker select")).to_have_value("Quince reel 12")
            assert page.locator(".picker option").count() <= 1 + len(titles)
    for title in titles:
        parent.delete("/songs", params={"title": title}).raise_for_status()
