from playwright.sync_api import expect

from tests.builders import node, snapshot
from tests.plugins.browser import NARROW, axe_violations, settle

MARKUP = "<b>%{x}</b>"


def test_charts_follow_the_theme_and_keep_names_as_text(store, browse, admin):
    store(snapshot(node(pool=MARKUP)))
    page = browse(admin, color_scheme="dark")
    page.goto("/clusters/prod/overcommit/")
    assert axe_violations(page) == []
    tick = page.locator("plotly-chart .ytick text", has_text=MARKUP).first
    in_the_dark = page.locator(".lede").evaluate("lede => getComputedStyle(lede).color")
    expect(tick).to_have_css("fill", in_the_dark)

    page.get_by_label("Account and theme").click()
    page.get_by_role("button", name="Light").click()
    expect(tick).not_to_have_css("fill", in_the_dark)
    page.goto("/clusters/prod/nodes/")
    expect(page.locator("html")).to_have_attribute("data-theme", "light")


def test_a_narrow_screen_opens_the_sidebar_on_demand(store, browse, admin):
    store(snapshot(node()))
    page = browse(admin, viewport=NARROW)
    page.goto("/clusters/prod/nodes/")
    link = page.get_by_role("link", name="Bin-packing")
    expect(link).to_be_hidden()
    page.get_by_role("button", name="Open the navigation").click()
    link.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Bin-packing")
    settle(page)
    assert page.evaluate("typeof Plotly") == "undefined"


def test_a_slash_starts_a_search(store, page):
    store(snapshot(node("needle-1"), node("needle-2")))
    page.goto("/clusters/prod/nodes/")
    page.keyboard.type("/needle\n")
    page.wait_for_url("**/search/?q=needle")
    expect(page.get_by_role("link", name="needle-2")).to_be_visible()


def test_a_part_that_fails_to_load_says_so_in_its_place(store, page, browser_faults):
    store(snapshot(node()))
    page.route(lambda url: "ranking=1" in url, lambda route: route.fulfill(status=503))
    page.goto("/clusters/prod/node-types/")
    expect(page.get_by_text("Reload the page to try again")).to_be_visible()
    expect(page.locator("main .spinner")).to_have_count(0)
    assert all("503" in fault for fault in browser_faults)
    browser_faults.clear()


def test_the_fixtures_notice_faults(store, page, browser_faults):
    store(snapshot(node()))
    page.goto("/clusters/prod/nodes/")
    with page.expect_console_message():
        page.evaluate("document.querySelector('main').setAttribute('style', 'color: red')")
    assert "Content Security Policy" in browser_faults.pop()
    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert [line.partition(":")[0] for line in axe_violations(page)] == ["button-name"]
