// One tooltip for all charts. plotly's own reads names as markup, and cannot wrap long ones.

function showTooltip([title, ...lines], x, y) {
  const tip = document.getElementById("tooltip");
  fill(
    tip,
    html("strong", {}, clipped(title, 400)),
    lines.filter(Boolean).map((line) => html("div", {}, line)),
  );
  tip.style.left = "0";
  tip.hidden = false;
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = `${Math.max(Math.min(x + 14, document.documentElement.clientWidth - width - 8), 4)}px`;
  tip.style.top = `${Math.max(y + height + 24 > innerHeight ? y - height - 12 : y + 16, 4)}px`;
}

function hideTooltip() {
  document.getElementById("tooltip").hidden = true;
}
