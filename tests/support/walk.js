// Uses a page as a reader would: every tab, some rows and links of each, and the source of every function.
// It runs inside the page, so every browser takes the same walk. `walk()` gives the faults and what it opened.

/* global document, location, history, addEventListener */

const ROWS_OF_A_TAB = 2;
const LINKS_OF_A_PART = 3;

// eslint-disable-next-line no-unused-vars -- The drivers call it.
async function walk() {
  const faults = [];
  const opened = { tabs: [], rows: 0, links: 0, sources: 0 };
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const shown = (selector) => all(`section:not([hidden]) ${selector}`);
  const button = (text) => shown("button").find((each) => each.textContent === text);
  const expect = (holds, text) => holds || faults.push(`${text}, at ${location.hash}`);
  const spread = (items, count) =>
    items.length <= count
      ? items
      : Array.from({ length: count }, (_, at) => items[Math.round((at * (items.length - 1)) / (count - 1))]);

  // The page is told of a new address some time after the action.
  let announced = location.hash;
  addEventListener("hashchange", (event) => (announced = new URL(event.newURL).hash));

  async function settle() {
    do await new Promise((done) => setTimeout(done));
    while (announced !== location.hash || !document.documentElement.hasAttribute("data-ready"));
    // The page puts every script error there, from its first line on.
    const notice = document.getElementById("notice");
    expect(notice.hidden, notice.textContent);
  }

  function click(node) {
    node.click();
    return settle();
  }

  async function back() {
    const moved = new Promise((done) => addEventListener("popstate", done, { once: true }));
    history.back();
    await moved;
    await settle();
  }

  const openNames = () => shown(".row:has([aria-expanded=true], [aria-current=true]) .name").map((cell) => cell.title);
  const zoomedName = () => shown(".trail button").at(-1)?.title;
  const view = () => JSON.stringify([all("[aria-selected=true]")[0].textContent, openNames(), zoomedName()]);

  async function follow(link) {
    const [before, from, { hash, title }] = [view(), location.hash, link];
    await click(link);
    if (/[?&]row=/.test(hash)) expect(openNames().at(-1) === title, `The link to ${title} opened ${openNames()}`);
    if (/[?&]find=/.test(hash)) expect(zoomedName() === title, `The link to ${title} zoomed to ${zoomedName()}`);
    if (/[?&](block|loop)=/.test(hash)) {
      const label = shown(".graph .current .label")[0]?.textContent;
      expect(!label || label.includes("…") || link.textContent.endsWith(`: ${label}`), `It marked ${label}`);
    }
    expect(document.activeElement.closest("section:not([hidden])"), "The focus stayed behind");
    opened.links++;
    if (hash === from) return;
    await back();
    expect(view() === before, `Back gave ${view()} for ${before}`);
  }

  async function followSome(selector) {
    // Back may make a part anew, so a link is found again by its place.
    for (const at of spread([...shown(selector).keys()], LINKS_OF_A_PART)) await follow(shown(selector)[at]);
  }

  async function openRows() {
    for (const row of shown(".row:has([aria-expanded=true])")) await click(row);
    for (const row of spread(shown(".row"), ROWS_OF_A_TAB)) {
      await click(row);
      expect(openNames().at(-1) === row.querySelector(".name").title, "Another row opened");
      opened.rows++;
      await followSome(".detail a");
      if (row.querySelector("[aria-expanded]")) await click(row);
    }
  }

  async function zoom() {
    for (let level = 0; level < 2 && shown(".inside button").length; level++) {
      const [inner] = shown(".inside button");
      await click(inner);
      expect(zoomedName() === inner.title, "Another node was zoomed to");
    }
    await followSome(".trail a");
  }

  async function openSources() {
    while (shown(".more:not([hidden])").length) await click(shown(".more")[0]);
    for (const row of shown(".row")) {
      await click(row);
      const name = row.querySelector(".name").title;
      expect(shown(".function-name")[0]?.title === name, `The code is not that of ${name}`);
      if (!button("Source")) continue;
      await click(button("Source"));
      expect(shown(".source tr").length > 1, `${name} has no source`);
      opened.sources++;
    }
  }

  await settle();
  for (const tab of all("[role=tab]")) {
    await click(tab);
    opened.tabs.push(tab.textContent);
    expect(shown(".panel").length, `${tab.textContent} is empty`);
    for (const part of [".cards", "#advice", ".plots"]) await followSome(`${part} a`);
    await zoom();
    await openRows();
    if (shown("[aria-current]").length) await openSources();
  }
  return { faults, ...opened };
}
