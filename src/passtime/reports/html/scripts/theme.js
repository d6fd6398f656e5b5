// Light or dark, as the system prefers until the reader chooses.

const THEME_KEY = "passtime-theme";

/** A browser may refuse storage to a file or a frame. The choice then lasts until the page is left. */
function withStorage(job) {
  try {
    return job(localStorage);
  } catch {
    return null;
  }
}

function startTheme(onChange) {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const preferred = () => (system.matches ? "dark" : "light");
  let chosen = withStorage((storage) => storage.getItem(THEME_KEY));
  const apply = () => {
    document.documentElement.dataset.theme = chosen ?? preferred();
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    onChange();
  };
  button.addEventListener("click", () => {
    const other = isDark() ? "light" : "dark";
    // Choosing the system's theme is the way back to following it.
    chosen = other === preferred() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem(THEME_KEY, chosen) : storage.removeItem(THEME_KEY)));
    apply();
  });
  system.addEventListener("change", apply);
  button.hidden = false;
  apply();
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
