// The bins of a pair, as a heat map of its two columns. Each bin also shows its id and its figure.

import { classes, h } from "./dom.js";
import { described, metricsOf } from "./format.js";

export function pairGrid(app) {
  const { view, state } = app;
  const { names, rows, columns, ids } = view.grid;
  const woe = view.bins.woe[state.classAt].map(([value]) => value);
  const strongest = Math.max(...woe.map(Math.abs)) || 1;
  const metric = metricsOf(view)[state.metric];

  function cell(id, row, column) {
    if (id < 0) return h("td", { class: "ob-top ob-left", title: "The fit had no such rows." });
    const [isTop, isLeft] = [ids[row - 1]?.[column] !== id, ids[row][column - 1] !== id];
    const tint = `var(${woe[id] > 0 ? "--ob-warm" : "--ob-accent"}) ${(50 * Math.abs(woe[id])) / strongest}%`;
    const props = {
      class: classes(isTop && "ob-top", isLeft && "ob-left", state.chosen.has(id) && "ob-chosen"),
      style: `background-color: color-mix(in srgb, ${tint}, var(--ob-paper))`,
      title: described(app, view.bins, id),
      onclick: () => app.toggle(id),
    };
    const figure = metric.text(view.bins[state.metric][state.classAt][id][0]);
    return h("td", props, isTop && isLeft ? [h("b", null, id), figure] : []);
  }

  const heading = (scope) => (text) => h("th", { scope, title: text }, h("bdi", null, text));
  const corner = h("th", { class: "ob-corner", title: names.join(" by ") },
    h("div", null, h("bdi", null, names[1]), " →"),
    h("div", null, h("bdi", null, names[0]), " ↓"),
  );
  const line = (text, row) =>
    h("tr", null, heading("row")(text), ids[row].map((id, column) => cell(id, row, column)));
  return h("section", { class: "ob-scroll" },
    h("table", { class: "ob-grid", style: `min-width: ${130 + 68 * columns.length}px` },
      h("thead", null, h("tr", null, corner, columns.map(heading("col")))),
      h("tbody", null, rows.map(line)),
    ),
  );
}
