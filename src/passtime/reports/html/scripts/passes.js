// The tables of passes, tasks and counters.

function passesView({ rows, total, sort, ...given }) {
  const own = (row) => row.flat_ns ?? row.cumulative_ns;
  const name = (text, row) => [
    text,
    row.flat_ns == null && " *",
    row.is_wrapper && html("span", { class: "tag" }, "wrapper"),
  ];
  const columns = [nameColumn("pass", name), toolColumn(rows), givenColumns(given, own)];
  const detail = (row) => passDetail(row, rows.indexOf(row));
  return tableView({ rows, total, columns, noun: "pass", sort, detail });
}

function passDetail(row, index) {
  const ns = row.cumulative_ns;
  if (row.flat_ns == null) {
    return hint(`${row.tool} states a total of ${cost(ns)} for this pass, but not where it nests.`);
  }
  const callers = row.callers.map((each) => ({ ...each, name: each.name ?? "(no pass)" }));
  const unplaced = ns - sum(callers, (each) => each.ns);
  return [
    wholeName(`${row.tool}:${row.name}`),
    lists(
      costList("Callers", callers, ns),
      costList("Callees", row.callees, ns),
      row.subjects.map((kind) => costList(`Costliest ${kind.title}`, kind.rows)),
    ),
    hint(
      unplaced > 0.01 * ns &&
        `${cost(unplaced)} of its cumulative ${costMeasure.name} is known only from a stated total, and has no caller. `,
      html("a", { href: `#overview/${index}` }, "Show in the call tree"),
    ),
  ];
}

function tasksView({ rows, total, ...given }) {
  const columns = [nameColumn("task"), toolColumn(rows), givenColumns(given)];
  const detail = (row) => {
    const subtasks = row.subtasks.map((each) => ({ name: each.name, ns: each.task_ns }));
    return subtasks.length ? lists(costList("Subtasks", subtasks, row.task_ns)) : hint("It has no subtasks.");
  };
  return tableView({ rows, total, columns, noun: "task", sort: "task_ns", detail });
}

function countersView({ rows, total }) {
  const columns = [nameColumn("counter"), column("count", "count", number)];
  return tableView({ rows, total, columns, noun: "counter" });
}
