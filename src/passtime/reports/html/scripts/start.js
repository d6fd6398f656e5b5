// Shows the section that the address names, making it when it is first wanted.

/**
 * Each takes a section's data, and gives its `nodes` and `show(state)`. Its `reveal(state)` takes the focus to
 * what the state names, for a reader who has just arrived.
 */
const VIEWS = {
  tree: treeView,
  passes: passesView,
  tasks: tasksView,
  counters: countersView,
  subjects: subjectsView,
  processes: processesView,
  commands: commandsView,
  comparison: comparisonView,
  counts: countsView,
  history: historyView,
  scaling: scalingView,
  blocks: blocksView,
};

class Router {
  constructor(sections) {
    this.sections = sections;
    onGo = (changes, replaces) => this.visit(this.current, changedState(this.current.state, changes), replaces);
  }

  /** Shows what the address names: after loading, a link, or Back. */
  arrive() {
    const address = location.hash || document.documentElement.dataset.start;
    const { section, state } = placeOf(address, this.sections);
    const isFirst = this.hash == null;
    this.hash = location.hash;
    this.show(section ?? this.sections[0], section ? state : new URLSearchParams());
    if (!section) return notifyMissing("view", address.split("?")[0]);
    if (!isFirst && !section.node.contains(document.activeElement)) section.node.focus({ preventScroll: true });
    section.shown.reveal?.(state);
  }

  visit(section, state, replaces = false) {
    this.show(section, state);
    if (replaces) location.replace(section.tab.hash);
    else location.hash = section.tab.hash;
    this.hash = location.hash;
  }

  /** A tab leads back to the state in which it was left. */
  show(current, state) {
    this.current = Object.assign(current, { state });
    current.tab.href = addressOf(current.key, state);
    hideTooltip();
    notify(null);
    for (const section of this.sections) {
      section.tab.setAttribute("aria-selected", section === current);
      section.tab.tabIndex = section === current ? 0 : -1;
      section.node.hidden = section !== current;
    }
    if (!current.shown) {
      current.shown = VIEWS[current.view](current.data);
      current.node.append(fill(html("div"), current.shown.nodes));
    }
    current.shown.show?.(state);
  }
}

function listen(router) {
  const { sections } = router;
  const open = (section) => router.visit(section, section.state);
  addEventListener("hashchange", () => location.hash !== router.hash && router.arrive());
  document.addEventListener("click", (event) => {
    const anchor = event.target.closest("a");
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    const section = sections.find((each) => each.tab === anchor);
    if (section) {
      event.preventDefault();
      open(section);
    } else if (anchor.hash === location.hash) router.arrive();
  });
  document.querySelector("nav").addEventListener("keydown", (event) => {
    const at = sections.findIndex((section) => section.tab === event.target);
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % sections.length, Home: 0, End: -1 }[event.key];
    if (next == null || event.altKey || event.metaKey) return;
    event.preventDefault();
    open(sections.at(next));
    sections.at(next).tab.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideTooltip();
    if (event.key !== "/" || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    const search = () => document.querySelector("section:not([hidden]) input[type=search]");
    if (!search()) open(sections.find((section) => section.key === "passes"));
    search().focus();
  });
}

/** What is on the screen after a fault may be of the view before, so the reader must be told. */
function reportFault(error) {
  if (error) notify(`This view could not be drawn, which is a bug in passtime: ${error}`);
}

addEventListener("error", (event) => reportFault(event.error));
addEventListener("unhandledrejection", (event) => reportFault(event.reason));
whileBusy(async () => {
  startTheme(redrawCharts);
  const content = JSON.parse(await unpacked("data"));
  costMeasure = content.measure;
  const sections = content.sections.map(([key, , view, data], at) => {
    const [tab, node] = ["tab", "view"].map((part) => document.getElementById(`${part}-${at}`));
    return { key, view, data, tab, node, state: new URLSearchParams() };
  });
  const router = new Router(sections);
  listen(router);
  router.arrive();
});
