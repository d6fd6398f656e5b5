"""Makes pages with the command, and drives them in headless Chromium."""

from pathlib import Path

from support.running import passtime

MARKUP = ["</script>", "vector<pair<int, int>>", "<b>x</b>", "a;b", "&lt;%{x}$y$", "<img src=//x.invalid>"]

PATIENCE_MS = 120_000
"""For each wait. It is only used up by a test that fails, or on a loaded machine."""

FOLLOW_ADDRESS = """
    window.announcedHash = location.hash;
    addEventListener("hashchange", () => (window.announcedHash = location.hash));
"""
"""A link changes the address at once, but the page is told later: on a loaded machine, frames later."""
_IS_READY = "() => announcedHash === location.hash && document.documentElement.hasAttribute('data-ready')"


def html_of(*arguments, command=()):
    result = passtime(*arguments, "--format", "html", "-o", "page.html", *command)
    assert result.returncode == 0, result.stderr
    return Path("page.html").absolute()


def saved(profile, name="profile.passtime"):
    profile.save(name)
    return name


class Reader:
    """Someone with a page open. Each action waits until its charts are drawn."""

    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.page.wait_for_function(_IS_READY)
        return self

    def find(self, selector):
        return self.page.locator(f"section:not([hidden]) {selector}")

    def texts(self, selector):
        return self.find(selector).all_text_contents()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self.settle()

    def tab(self, name):
        return self.click(name, "tab")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()
        return self

    def point_at(self, locator, click=False):
        """plotly lays other elements over its marks, so the mouse goes to where one is."""
        locator.scroll_into_view_if_needed()
        box = locator.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x - 1, y)
        self.page.mouse.move(x, y)
        if click:
            self.page.mouse.click(x, y)
        return self.settle()

    def box(self, name):
        """The label of a box of the treemap or the icicle. The group around it has the same class."""
        return self.find("text.slicetext").filter(has_text=name).first

    def tooltip(self, title):
        """The lines of the tooltip, once it has this title."""
        self.page.wait_for_function(
            "(title) => document.querySelector('#tooltip:not([hidden]) strong')?.textContent === title",
            arg=title,
        )
        return self.page.locator("#tooltip > *").all_text_contents()

    def figures(self):
        labels, values = (self.page.locator(f".figures {tag}").all_text_contents() for tag in ("dt", "dd"))
        return dict(zip(labels, values, strict=True))

    def rows(self, exact=True):
        """Each row of the table by column: as numbers, or as the texts shown."""
        return self.find(".row").evaluate_all(
            """(rows, exact) => rows.map((row) => Object.fromEntries([...row.cells].map((cell) => {
                const { key, value } = cell.dataset;
                if (key === "name") return [key, cell.title];
                if (!exact) return [key, cell.textContent];
                return [key, value == null ? null : isNaN(value) ? value : +value];
            })))""",
            exact,
        )

    def names(self):
        return [row["name"] for row in self.rows()]

    def open_row(self, name):
        self.find(".row .name button").nth(self.names().index(name)).click()
        return self.settle()

    def listed(self, title):
        """A list of the opened row, from names to nanoseconds."""
        rows = (
            self.find(".lists > div").filter(has=self.page.get_by_role("heading", name=title)).locator("tr")
        )
        pair = "[row.cells[0].title, +row.querySelector('[data-value]').dataset.value]"
        return dict(rows.evaluate_all(f"(rows) => rows.map((row) => {pair})"))

    def open_names(self):
        return self.find(".row:has([aria-expanded=true]) .name").evaluate_all(
            "(all) => all.map((c) => c.title)"
        )

    def follow(self, selector, text):
        self.find(f"{selector} a").filter(has_text=text).first.click()
        return self.settle()

    def at(self, address):
        """Opens an address anew, as a colleague would."""
        url = self.page.url.partition("#")[0]
        self.page.goto("about:blank")
        self.page.goto(url + address)
        return self.settle()

    def reload(self):
        self.page.reload()
        return self.settle()

    def back(self):
        self.page.go_back()
        return self.settle()

    def traces(self, chart=0):
        return self.find(".chart").nth(chart).evaluate("(chart) => chart.data")
