// The list of features. Only the lines in sight are drawn, so thousands cost no more than ten.

import { classes, h } from "./dom.js";
import { counted, fixed, statusOf } from "./format.js";

const LINE = 40;
const LINES_DRAWN = 50;

/** The features by falling IV, as the edits have left them. Those with no bins come last. */
export function rankedFeatures(first, steps) {
  const entry = (name, at) => [name, { name, iv: first.iv[at], status: first.status[at] }];
  const entries = new Map(first.name.map(entry));
  for (const { name, iv, status } of steps) entries.set(name, { name, iv, status });
  const rank = (it) => (statusOf(it.status).tone === "ob-absent" ? -1 : (it.iv ?? -1));
  return [...entries.values()].sort((a, b) => rank(b) - rank(a));
}

/** A long name loses its middle, since names often differ only in their last letters. */
function shortName(name) {
  const letters = [...name];
  const tail = letters.length > 18 ? letters.splice(-6).join("") : "";
  return h("bdi", { class: "ob-ends" }, h("span", { class: "ob-name" }, letters.join("")), tail);
}

export function featureList(app) {
  const { state, ranked } = app;
  const query = state.query.trim().toLowerCase();
  const matches = (it) => `${it.name}\n${statusOf(it.status).text}`.toLowerCase().includes(query);
  const found = query ? ranked.filter(matches) : ranked;
  const chosen = found.findIndex((it) => it.name === (state.wanted ?? app.view.name));
  const first = Math.max(0, Math.min(Math.floor(state.scroll / LINE) - 5, found.length - LINES_DRAWN));

  function choose(at) {
    if (!found[at] || at === chosen) return;
    const list = app.find(".ob-lines");
    const lowest = (at + 1) * LINE - list.clientHeight;
    list.scrollTop = Math.max(lowest, Math.min(list.scrollTop, at * LINE));
    app.set({ wanted: found[at].name, scroll: list.scrollTop });
    app.send({ do: "show", name: found[at].name });
  }

  function onkeydown(event) {
    const places = { ArrowDown: chosen + 1, ArrowUp: chosen - 1, Enter: Math.max(chosen, 0) };
    Object.assign(places, { PageDown: chosen + 10, PageUp: chosen - 10 });
    if (!event.target.matches("input")) Object.assign(places, { Home: 0, End: found.length });
    if (!(event.key in places)) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(places[event.key], found.length - 1)));
  }

  function line(feature, at) {
    const { text, sign, tone } = statusOf(feature.status);
    const props = {
      id: `${app.id}-${at}`,
      role: "option",
      class: classes("ob-line", tone),
      style: `top: ${at * LINE}px; height: ${LINE}px`,
      title: feature.name,
      "aria-selected": at === chosen,
      "aria-posinset": at + 1,
      "aria-setsize": found.length,
      onclick: () => choose(at),
    };
    const width = Math.min(100, (100 * (feature.iv ?? 0)) / (ranked[0].iv || 1));
    return h("div", props,
      shortName(feature.name),
      h("span", { class: "ob-iv" }, feature.iv != null && fixed(feature.iv, 3)),
      h("span", { class: "ob-status" }, `${sign} ${text}`),
      feature.iv != null && h("span", { class: "ob-meter" }, h("span", { style: `width: ${width}%` })),
    );
  }

  const search = {
    type: "search",
    class: "ob-find",
    placeholder: `Search ${counted(ranked.length, "feature")}`,
    "aria-label": "Search features by name or status",
    onkeydown,
    oninput(event) {
      app.find(".ob-lines").scrollTop = 0;
      app.set({ query: event.target.value, scroll: 0 });
    },
  };
  const list = {
    role: "listbox",
    class: "ob-lines",
    tabindex: 0,
    "aria-label": "Features by IV",
    "aria-activedescendant": chosen < 0 ? null : `${app.id}-${chosen}`,
    onkeydown,
    onscroll: (event) => app.set({ scroll: event.target.scrollTop }),
  };
  const lines = found.slice(first, first + LINES_DRAWN).map((it, at) => line(it, first + at));
  return h("div", { class: "ob-features" },
    h("input", search),
    !found.length && h("p", { class: "ob-hint" }, "No feature matches."),
    h("div", list, h("div", { style: `height: ${found.length * LINE}px` }, lines)),
  );
}
