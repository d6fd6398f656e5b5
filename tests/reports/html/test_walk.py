"""The walk of `support/walk.js` over the pages of real optimised programs, in each browser."""

import shutil
import sys
from pathlib import Path

import pytest

from support.browser import PATIENCE_MS, html_of
from support.running import EXAMPLES, need, passtime, run, write

pytestmark = pytest.mark.slow

WALK = (Path(__file__).parents[2] / "support" / "walk.js").read_text()
SORTING = """
    #include <algorithm>
    #include <cstdio>
    #include <vector>
    int main() {
        std::vector<int> numbers;
        for (int i = 0; i < 5000; i++) numbers.push_back(i * 7919 % 1009);
        std::sort(numbers.begin(), numbers.end());
        std::printf("%d\\n", numbers[99]);
    }
"""


def pages_of_a_program(compiler, source):
    """That of its compile, and that of its blocks."""
    command = [need(compiler), "-O2", "-g", source]
    yield html_of("report", run(*command, "-c").path).rename("report.html")
    assert passtime("instrument", "--", *command, "-o", "program").returncode == 0
    yield html_of("blocks", run("./program", "10", flags=["--blocks"]).path)


def pages_of_c():
    return pages_of_a_program("clang-19", shutil.copy(EXAMPLES / "blocks" / "interp.c", "."))


def pages_of_cxx():
    return pages_of_a_program("clang++-19", write("sorting.cpp", SORTING))


def pages_of_numba():
    pytest.importorskip("numba")
    shutil.copy(EXAMPLES / "blocks" / "collatz.py", ".")
    ran = run(sys.executable, "-c", "import collatz; collatz.steps(1000)", flags=["--blocks", "--sample"])
    yield html_of("report", ran.path).rename("report.html")
    yield html_of("blocks", ran.path)


@pytest.fixture(scope="module")
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = need("firefox-esr")
    options.add_argument("--headless")
    # The walk changes the address faster than any reader, and the page needs no network.
    options.set_preference("dom.navigation.navigationRateLimit.count", 0)
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(need("geckodriver"))) as driver:
        driver.set_window_size(1300, 1100)
        driver.set_script_timeout(PATIENCE_MS / 1000)
        yield driver


def walk_in_firefox(driver, path):
    driver.get(path.as_uri())
    return driver.execute_script(f"{WALK}; return walk();")


def walk_in_chromium(reader):
    deadline = f"new Promise((_, fail) => setTimeout(fail, {PATIENCE_MS}, new Error('The walk is stuck.')))"
    return reader.page.evaluate(f"() => {{ {WALK}; return Promise.race([walk(), {deadline}]); }}")


@pytest.mark.parametrize("pages", [pages_of_c, pages_of_cxx, pages_of_numba])
def test_every_tab_link_and_source_opens_what_it_names_in_both_browsers(visit, firefox, pages):
    report, blocks = (path.absolute() for path in pages())
    for path, tabs in ((report, {"Overview", "Passes", "Functions", "Processes"}), (blocks, {"Functions"})):
        walked = walk_in_chromium(visit(path))
        assert walked["faults"] == []
        assert tabs <= set(walked["tabs"])
        assert walked["links"] and walked["rows"] and (walked["sources"] or path == report)
        assert walk_in_firefox(firefox, path) == walked
