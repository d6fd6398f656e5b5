// Shows the section that the address names, making it when it is first wanted.

/** Each takes a section's data, and gives its `nodes` and perhaps `reveal(item)`, for links to one item. */
const VIEWS = {
  tree: treeView,
  passes: passesView,
  tasks: tasksView,
  counters: countersView,
  subjects: subjectsView,
  processes: processesView,
  comparison: comparisonView,
  counts: countsView,
  history: historyView,
  scaling: scalingView,
  blocks: blocksView,
};

function route(sections) {
  const [key, item] = (location.hash.slice(1) || document.documentElement.dataset.start).split("/");
  const current = sections.find((section) => section.key === key) ?? sections[0];
  hideTooltip();
  for (const section of sections) {
    section.tab.setAttribute("aria-selected", section === current);
    section.tab.tabIndex = section === current ? 0 : -1;
    section.node.hidden = section !== current;
  }
  if (!current.shown) {
    current.shown = VIEWS[current.view](current.data);
    current.node.append(fill(html("div"), current.shown.nodes));
  }
  if (item) current.shown.reveal?.(item);
}

function listen(sections) {
  const show = () => whileBusy(() => route(sections));
  addEventListener("hashchange", show);
  document.addEventListener("click", (event) => {
    if (location.hash && event.target.closest("a")?.hash === location.hash) show();
  });
  document.querySelector("nav").addEventListener("keydown", (event) => {
    const at = sections.findIndex((section) => section.tab === event.target);
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % sections.length, Home: 0, End: -1 }[event.key];
    if (next == null || event.altKey || event.metaKey) return;
    event.preventDefault();
    sections.at(next).tab.click();
    sections.at(next).tab.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
    if (event.key !== "/" || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    const search = () => document.querySelector("section:not([hidden]) input[type=search]");
    if (!search()) {
      location.hash = "passes";
      show();
    }
    search()?.focus();
  });
}

whileBusy(async () => {
  startTheme(redrawCharts);
  const content = JSON.parse(await unpacked("data"));
  costMeasure = content.measure;
  const sections = content.sections.map(([key, , view, data]) => {
    const [tab, node] = ["tab", "view"].map((part) => document.getElementById(`${part}-${key}`));
    return { key, view, data, tab, node };
  });
  listen(sections);
  route(sections);
});
