// The tables of passes, tasks and counters.

function passesView({ rows, total, sort, ...given }) {
  const own = (row) => row.flat_ns ?? row.cumulative_ns;
  const name = (text, row) => [
    text,
    row.flat_ns == null && " *",
    row.is_wrapper && html("span", { class: "tag" }, "wrapper"),
  ];
  const columns = [nameColumn("pass", name), toolColumn(rows), givenColumns(given, own)];
  return tableView({ rows, total, columns, noun: "pass", sort, detail: passDetail });
}

function passDetail(row) {
  const ns = row.cumulative_ns;
  if (row.flat_ns == null) {
    return hint(`${row.tool} states a total of ${cost(ns)} for this pass, but not where it nests.`);
  }
  const unplaced = ns - sum(row.callers, (each) => each.ns);
  return [
    wholeName(`${row.tool}:${row.name}`),
    lists(
      costList("Callers", { items: row.callers, wholeNs: ns }),
      costList("Callees", { items: row.callees, wholeNs: ns }),
      row.subjects.map((kind) => costList(`Costliest ${kind.title}`, kind)),
    ),
    hint(
      unplaced > 0.01 * ns &&
        `${cost(unplaced)} of its cumulative ${costMeasure.name} is known only from a stated total, and has no caller. `,
      treeLink(row),
    ),
  ];
}

function tasksView({ rows, total, ...given }) {
  const columns = [nameColumn("task"), toolColumn(rows), givenColumns(given)];
  const detail = (row) => [
    lists(costList("Subtasks", { items: row.subtasks, wholeNs: row.task_ns })),
    hint(!row.subtasks.length && "It has no subtasks. ", row.href && link({ ...row, label: "Open its pass" })),
  ];
  return tableView({ rows, total, columns, noun: "task", sort: "task_ns", detail });
}

function countersView({ rows, total }) {
  const columns = [nameColumn("counter"), column("count", "count", number)];
  return tableView({ rows, total, columns, noun: "counter" });
}
