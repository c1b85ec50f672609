// All that is shown of the chosen feature, and the list of edits.

import { chart } from "./chart.js";
import { chipTools } from "./chips.js";
import { button, classes, h } from "./dom.js";
import { fixed, metricsOf, statusOf } from "./format.js";
import { pairGrid } from "./grid.js";
import { binTable } from "./table.js";

const TRENDS = ["auto", "ascending", "descending", "monotonic", "peak", "valley", "convex", "concave", "none"];
const KEYS = [
  ["Tab, ← →, Enter", "go to a cut, move it, and apply that; or type its value"],
  ["Delete", "remove the cut; a double click on the chart adds one"],
  ["Space", "choose a bin, or pick a level or a missing or special value"],
  ["M, S", "merge the chosen bins, or split the chosen one"],
  ["R", "give the last edit's reason"],
  ["Ctrl+Z, Ctrl+Shift+Z", "undo and redo"],
  ["/, ↑ ↓", "search the features, and go through them"],
  ["Esc", "drop the choice, or the move"],
];

export function panel(app) {
  const { view } = app;
  return h("div", { class: "ob-panel", tabindex: -1 },
    header(app),
    view.bins && chartTools(app),
    view.bins && (view.grid ? pairGrid(app) : chart(app)),
    view.bins && editTools(app),
    messages(app),
    view.bins && binTable(app),
    view.bins && !view.grid && chipTools(app),
    editList(app),
    h("details", { class: "ob-keys" },
      h("summary", null, "Keys"),
      h("dl", null, KEYS.flatMap(([keys, effect]) => [h("dt", null, keys), h("dd", null, effect)])),
    ),
  );
}

function header(app) {
  const { view, first } = app;
  const at = first.name.indexOf(view.name);
  const { text, sign, tone } = statusOf(view.status ?? first.status[at]);
  const isEdited = view.steps.some((step) => step.name === view.name);
  const figure = (name, ...value) => h("span", null, h("small", null, name), " ", ...value);
  return h("header", null,
    h("div", { class: "ob-title" },
      h("bdi", { class: "ob-name", role: "heading", "aria-level": 3, title: view.name }, view.name),
      sign && h("span", { class: classes("ob-badge", tone) }, `${sign} ${text}`),
    ),
    h("div", { class: "ob-figures", role: "status" },
      view.bins && figure("IV", isEdited && `${fixed(first.iv[at], 4)} → `, h("b", null, fixed(view.iv, 4))),
      view.test?.bins && figure("Test IV", h("b", null, fixed(view.test.iv, 4))),
      !view.levels && view.bins && figure("Trend", view.trend),
    ),
    h("div", { class: "ob-group" },
      button("Undo", view.steps.length > 0, () => app.send({ do: "undo" }), { title: "Ctrl+Z" }),
      button("Redo", view.can_redo, () => app.send({ do: "redo" }), { title: "Ctrl+Shift+Z" }),
    ),
  );
}

function chartTools(app) {
  const { view, state } = app;
  const metric = ([key, { name }]) =>
    button(name, true, () => app.set({ metric: key }), { "aria-pressed": state.metric === key });
  const choice = { value: state.classAt, onchange: (event) => app.set({ classAt: event.target.selectedIndex }) };
  const key = (name, text) => h("span", null, h("i", { class: `ob-key-${name}` }), text);
  return h("div", { class: "ob-bar-of-tools" },
    h("div", { class: "ob-group" }, Object.entries(metricsOf(view)).map(metric)),
    view.bins.classes && h("label", null, "Class ",
      h("select", choice, view.bins.classes.map((text, value) => h("option", { value }, text))),
    ),
    h("span", { class: "ob-waiting", role: "status" }, app.isWaiting && "Waiting for the kernel…"),
    !view.grid && h("div", { class: "ob-legend" },
      key("bin", "Bin, with 95% interval"),
      key("dot", view.cuts ? "Fine classing" : "Level"),
      view.target_type !== "continuous" && key("events", "Events in rows"),
      view.test?.bins && key("test", "Test"),
    ),
  );
}

/** The edits of the chosen bins, each with whether it can be made. */
export function actionsOn(app) {
  const bins = [...app.state.chosen];
  return {
    merge: [bins.length > 1, () => app.edit({ do: "merge", bins })],
    split: [bins.length === 1 && !app.view.grid, () => app.edit({ do: "split", bin: bins[0] })],
  };
}

function editTools(app) {
  const { view } = app;
  const { merge, split } = actionsOn(app);
  const newCut = {
    type: "text",
    size: 10,
    placeholder: "Add a cut",
    "aria-label": "Add a cut",
    onkeydown(event) {
      if (event.key !== "Enter" || !event.target.value.trim()) return;
      app.edit({ do: "cut", replaces: null, text: event.target.value });
      event.target.value = "";
    },
  };
  function search() {
    const [trend, most] = [app.find(".ob-trend").value, app.find(".ob-most").value];
    app.edit({ do: "search", options: { monotonic_trend: trend, max_bins: Number(most) } });
  }
  const setting = (name, value) => ({ class: name, value, stamp: view.name });
  const onkeydown = (event) => void (event.key === "Enter" && search());
  return h("div", { class: "ob-bar-of-tools" },
    h("div", { class: "ob-group" },
      button("Merge", ...merge, { title: "Choose two bins or more (M)" }),
      !view.grid && button("Split", ...split, { title: "Choose one bin, to cut it where that gains most (S)" }),
    ),
    view.cuts && h("input", newCut),
    h("div", { class: "ob-search" },
      h("label", null, "Trend ",
        h("select", setting("ob-trend", view.options.monotonic_trend), TRENDS.map((it) => h("option", null, it))),
      ),
      h("label", null, "Most bins ",
        h("input", { type: "number", min: 2, onkeydown, ...setting("ob-most", view.options.max_bins) }),
      ),
      button("Search again", true, search),
    ),
  );
}

function messages({ view, fine }) {
  const line = (name, lead) => (text) => text && h("p", { class: name }, h("b", null, lead), " ", text);
  return h("div", { class: "ob-messages" },
    h("div", { role: "alert" }, line("ob-refusal", "✕ Not done:")(view.refusal)),
    h("div", { role: "status" },
      line("ob-breaks", "▲ Limits:")(view.breaks),
      line("ob-note", "Note:")(view.note),
      line("ob-note", "No fine classing:")(fine.note),
      (view.warnings ?? []).map(line("ob-note", "Warning:")),
      (view.test?.notes ?? []).map(line("ob-note", "Test:")),
    ),
  );
}

function editList(app) {
  const { steps, answers } = app.view;
  function row(step, at) {
    const reason = {
      type: "text",
      class: "ob-reason",
      dir: "auto",
      value: step.reason,
      stamp: `${answers} ${at}`,
      placeholder: "Reason",
      "aria-label": `Reason for edit ${at + 1}`,
      onchange: (event) => app.send({ do: "reason", step: at, text: event.target.value }),
    };
    return h("li", null,
      h("span", { class: "ob-hint" }, at + 1),
      h("span", { class: "ob-change", title: `${step.name}: ${step.change}` },
        h("b", null, h("bdi", null, step.name)), " ", step.change,
      ),
      h("span", { class: "ob-warned", title: step.breaks }, step.breaks && "▲"),
      h("span", null, `IV ${fixed(step.iv_before, 4)} → ${fixed(step.iv, 4)}`),
      h("input", reason),
    );
  }
  const list = { class: "ob-edits", "aria-label": "Edits, the latest first" };
  return steps.length > 0 && h("ol", list, steps.map(row).reverse());
}
