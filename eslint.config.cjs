// For `make lint-js`, which names the files. This is CommonJS so that NODE_PATH can lead to build/tools.

const fs = require("node:fs");
const path = require("node:path");

const js = require("@eslint/js");
const espree = require("espree");
const globals = require("globals");

const SCRIPTS = "src/passtime/reports/html/scripts";

function namesIn(pattern) {
  if (!pattern) return [];
  if (pattern.type === "Identifier") return [pattern.name];
  const parts = pattern.properties ?? pattern.elements ?? [pattern.value ?? pattern.left ?? pattern.argument];
  return parts.flatMap(namesIn);
}

/** The names at the top level of a script, as ESLint's `globals`. */
function declaredIn(file) {
  let statements;
  try {
    const text = fs.readFileSync(path.join(__dirname, file), "utf8");
    statements = espree.parse(text, { ecmaVersion: "latest", sourceType: "module" }).body;
  } catch {
    return {}; // ESLint says what is wrong when it comes to the file.
  }
  const entries = statements.flatMap((statement) => {
    const access = ["let", "var"].includes(statement.kind) ? "writable" : "readonly";
    const names = (statement.declarations ?? [statement]).flatMap((declaration) => namesIn(declaration.id));
    return names.map((name) => [name, access]);
  });
  return Object.fromEntries(entries);
}

const scripts = fs
  .readdirSync(path.join(__dirname, SCRIPTS))
  .filter((name) => name.endsWith(".js"))
  .map((name) => ({ file: `${SCRIPTS}/${name}`, names: declaredIn(`${SCRIPTS}/${name}`) }));

/** The page's scripts are joined into one module, so each may use the others' names and may not repeat them. */
function asPartOfThePage(script) {
  const shared = Object.assign({}, ...scripts.filter((other) => other !== script).map((other) => other.names));
  const repeated = Object.keys(script.names).filter((name) => Object.hasOwn(shared, name));
  return {
    files: [script.file],
    languageOptions: {
      globals: { ...globals.browser, Plotly: "readonly", ...shared },
    },
    rules: {
      "no-restricted-syntax": [
        "error",
        ...repeated.map((name) => ({
          selector: `:matches(Program, Program > VariableDeclaration) > [id.name="${name}"]`,
          message: `Another script of the page declares ${name}.`,
        })),
      ],
      // Another script may be the one that uses a top-level name.
      "no-unused-vars": ["error", { varsIgnorePattern: `^(${Object.keys(script.names).join("|")})$` }],
    },
  };
}

module.exports = [
  js.configs.recommended,
  { ignores: [`${SCRIPTS}/**`], languageOptions: { globals: globals.node } },
  ...scripts.map(asPartOfThePage),
];
