// Light or dark, as the system prefers until the reader chooses.

function startTheme(onChange) {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light theme" : "Dark theme";
    onChange();
  };
  button.addEventListener("click", () => apply(!isDark()));
  system.addEventListener("change", () => apply(system.matches));
  button.hidden = false;
  apply(system.matches);
}

function isDark() {
  return document.documentElement.dataset.theme === "dark";
}

/** A variable of colours.css. */
function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

function channels(hex) {
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

/** An opaque mix of two `#rrggbb` colours, with `strength` of the first. */
function mixed(hex, ground, strength) {
  const below = channels(ground);
  return `rgb(${channels(hex).map((value, at) => Math.round(value * strength + below[at] * (1 - strength)))})`;
}

function translucent(hex, opacity) {
  return `rgba(${channels(hex)},${opacity})`;
}
