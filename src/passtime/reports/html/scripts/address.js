// The address holds the state of the view, as `#section?key=value`. addresses.py writes links in this form.
// A control never changes its view. It calls `go`, and the view draws the state that it is then given.

/** Shows the current section in a new state. start.js sets it. */
let onGo;

function addressOf(key, state = "") {
  const query = String(state).replace(/%(3A|2F|2C)/g, decodeURIComponent);
  return `#${encodeURIComponent(key)}${query && `?${query}`}`;
}

/** A value is a text, a list of texts, or null or false for the default. */
function changedState(state, changes) {
  const changed = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    changed.delete(key);
    for (const each of [value].flat()) if (each != null && each !== false) changed.append(key, each);
  }
  return changed;
}

/** Back undoes a change, unless it `replaces` the last, as each letter of a search does. */
function go(changes, replaces = false) {
  onGo(changes, replaces);
}

/** The section that an address names, if the page has it, and its state. */
function placeOf(address, sections) {
  const [, path, query] = address.match(/^#?([^?]*)\??(.*)$/s);
  const key = new URLSearchParams(`key=${path}`).get("key");
  const section = key ? sections.find((each) => each.key === key) : sections[0];
  return section ? { section, state: new URLSearchParams(query) } : numberedPlace(key, sections);
}

/** Version 0.1 wrote `#passes/3`, `#subjects-2/0`, `#series-1` and `#functions/4-7`, which count rows. */
function numberedPlace(path, sections) {
  const [key, item] = path.split("/");
  const [, family, place] = key.match(/^(subjects|series)-(\d+)$/) ?? [];
  const section = family
    ? sections.filter((each) => each.view === (family === "series" ? "history" : family))[place - 1]
    : sections.find((each) => each.key === key);
  const [index, block] = item?.split("-") ?? [];
  const table = key === "overview" ? sections.find((each) => each.key === "passes") : section;
  const row = table?.data.rows?.[index];
  const changes = key === "overview" ? { find: row?.id } : { row: row?.id, block: row?.code?.blocks[block]?.id };
  return { section, state: changedState("", changes) };
}

/** Says what went wrong above the view, or with no text takes that away. */
function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text ?? "";
  notice.hidden = !text;
  if (text) notice.scrollIntoView({ block: "nearest" });
}

function notifyMissing(noun, name) {
  const cause = document.getElementById("left-out") ? " It may be among what was left out." : "";
  notify(`This page has no ${noun} “${name}”.${cause}`);
}
