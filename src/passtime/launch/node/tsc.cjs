// Times tsc's own measures, which are the rows of --extendedDiagnostics. preload/tsc.c has node load this first,
// and readers/formats/tsc_measures.py reads the file.
//
// tsc calls `mark` and `measure` whether or not it was asked for diagnostics. Since 5.0 they are functions at the
// top of one file, so a statement that is added to that file can wrap them. No flag is added, and nothing printed.

"use strict";

const fs = require("fs");
const Module = require("module");

const KEY = "passtime.tsc";
const STRICT = '"use strict";';
const NEEDED = [STRICT, "\nfunction mark(markName) {", "\nfunction measure(measureName, start", "\nvar version ="];
// It has no line ending, so that stack traces keep their line numbers.
const WRAPPING = `[mark, measure] = process[Symbol.for("${KEY}")](mark, measure, () => version);`;

const file = process.env.PASSTIME_TSC_FILE;

/** With that of node's other threads, which compile tsc's code and collect its garbage. */
function cpuMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

function save(lines) {
  try {
    fs.writeFileSync(`${file}.part`, `${lines.join("\n")}\n`);
    fs.renameSync(`${file}.part`, file);
  } catch {
    // The compile must not fail for that. The report says that tsc has no passes.
  }
}

function wrap(mark, measure, version) {
  const marks = new Map();
  const lines = [];
  process.on("exit", () => save([version(), ...lines]));
  return [
    (name) => {
      marks.set(name, `${lines.length} ${cpuMicroseconds()}`);
      mark(name);
    },
    (name, start, end) => {
      if (marks.has(start)) lines.push(`${marks.get(start)} ${cpuMicroseconds()} ${name}`);
      measure(name, start, end);
    },
  ];
}

function attach() {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (source, name, ...rest) {
    if (/\/_?tsc\.js$/.test(name) && NEEDED.every((text) => source.includes(text))) {
      process[Symbol.for(KEY)] = wrap;
      source = source.replace(STRICT, STRICT + WRAPPING);
    }
    return compile.call(this, source, name, ...rest);
  };
  // Otherwise node 22 would save the changed code in place of what it has cached of tsc.
  if (Module.enableCompileCache) Module.enableCompileCache = () => ({});
}

// What tsc starts is to inherit neither.
delete process.env.PASSTIME_TSC_FILE;
if (file) {
  process.execArgv.shift();
  attach();
}
