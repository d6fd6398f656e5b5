// The tree of processes, folded by program or script.

function commandsView({ rows, total, ...given }) {
  const name = (text, row) => html("span", { class: "indented", style: `--depth: ${row.depth}` }, text);
  const callers = (row) => {
    const trail = [];
    for (let each = rows[row.parent]; each; each = rows[each.parent]) trail.unshift(each);
    return trail;
  };
  const toRow = (row) => ({ name: row.name, href: addressOf("commands", changedState("", { row: row.id })) });
  const detail = (row) => {
    const started = rows.filter((each) => rows[each.parent] === row);
    const items = started.map((each) => ({ ...toRow(each), count: each.count, ns: each.cumulative_ns }));
    const processes = addressOf("processes", changedState("", { q: row.program }));
    return [
      wholeName([callers(row).map((each) => [link(toRow(each)), " › "]), row.name]),
      lists(costList("Started", { items, wholeNs: row.cumulative_ns })),
      hint(html("a", { href: processes }, "Search the processes for it")),
    ];
  };
  const columns = [nameColumn("command", name), givenColumns(given)];
  const view = tableView({ rows, total, columns, noun: "command", detail });
  view.nodes.push(hint("Each program is under the one that started it. Cumulative work includes all that it started."));
  return view;
}
