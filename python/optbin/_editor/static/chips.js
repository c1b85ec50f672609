// Levels, and missing or special values, as chips that are dragged, or picked and sent, to a bin.

import { button, classes, h } from "./dom.js";
import { amount, counted, described, metricsOf } from "./format.js";

/** Moves what is picked into a regular bin, or with null into one of its own. */
export function movePicked(app, into) {
  const { levels, reserved } = app.state.picked;
  app.edit(levels ? { do: "regroup", levels, into } : { do: "move", reserved, into });
}

export function holdsPicked({ view, state }, bin) {
  const { levels, reserved } = state.picked;
  return levels?.every((at) => view.levels[bin].includes(at)) ?? view.reserved[reserved].bin === bin;
}

/** The handlers of an element on which chips may be dropped. */
export function dropZone(app, into) {
  const isOpen = (event) => {
    if (!app.state.isDragging) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  };
  return {
    ondragenter: (event) => void isOpen(event),
    ondragover(event) {
      if (isOpen(event) && app.state.over !== into) app.set({ over: into });
    },
    ondrop(event) {
      if (isOpen(event)) movePicked(app, into);
    },
  };
}

/** The chips of one bin, or with null of the values that have none. Arrows go from one to the next. */
export function chipsOf(app, bin) {
  const { view, fine, state } = app;
  const levels = view.levels?.[bin] ?? [];
  const reserved = view.reserved.flatMap((it, at) => (it.bin === bin ? [at] : []));

  function level(at, rank) {
    const picked = state.picked?.levels ?? [];
    const isPicked = picked.includes(at);
    const others = picked.filter((it) => it !== at);
    const rate = fine.bins && metricsOf(view).rate.text(fine.bins.rate[state.classAt][at][0]);
    return chip(app, fine.levels[at], rank, {
      isPicked,
      detail: rate,
      title: fine.bins ? described(app, fine.bins, at, fine.levels[at]) : fine.levels[at],
      on: { levels: [...others, at] },
      off: others.length ? { levels: others } : null,
    });
  }
  const value = (at, rank) => chip(app, view.reserved[at].text, levels.length + rank, {
    isPicked: state.picked?.reserved === at,
    title: view.reserved[at].text,
    style: "ob-reserved",
    on: { reserved: at },
    off: null,
  });
  const hidden = (view.sizes?.[bin] ?? 0) - levels.length;
  const more = levels.length ? `and ${amount(hidden)} more` : counted(hidden, fine.query ? "other level" : "level");
  return [
    ...levels.map(level),
    ...reserved.map(value),
    hidden > 0 && h("small", { class: "ob-more" }, more),
  ];
}

function chip(app, text, rank, { isPicked, detail, title, style, on, off }) {
  const toggle = () => app.set({ picked: isPicked ? off : on });
  const props = {
    role: "button",
    class: classes("ob-chip", style),
    tabindex: rank ? -1 : 0,
    draggable: true,
    title,
    "aria-pressed": isPicked,
    onclick: toggle,
    onkeydown(event) {
      const { nextElementSibling, previousElementSibling } = event.currentTarget;
      if (event.key === " " || event.key === "Enter") toggle();
      else if (event.key === "ArrowRight") nextElementSibling?.focus();
      else if (event.key === "ArrowLeft") previousElementSibling?.focus();
      else return;
      event.preventDefault();
    },
    ondragstart(event) {
      event.stopPropagation();
      event.dataTransfer.setData("application/x-optbin", "");
      event.dataTransfer.effectAllowed = "move";
      // A browser abandons a drag if the page changes while it starts.
      Object.assign(app.state, { picked: on, isDragging: true });
      setTimeout(() => app.set({}));
    },
    ondragend: () => app.set({ isDragging: false, over: undefined, picked: null }),
  };
  return h("span", props, h("bdi", null, text), detail && h("small", null, detail));
}

/** The line under the table: the search for levels, values with no bin, and a bin of their own. */
export function chipTools(app) {
  const { view, fine, state } = app;
  const total = view.sizes?.reduce((a, b) => a + b, 0) ?? 0;
  const homeless = chipsOf(app, null).filter(Boolean);
  const isWhole = (size, bin) => size === state.picked.levels.length && holdsPicked(app, bin);
  const home = view.reserved[state.picked?.reserved]?.bin;
  const isApart = state.picked?.levels ? view.sizes.some(isWhole) : home >= view.regular;
  const what = view.levels ? "a level" : "missing or special values";
  const search = {
    type: "search",
    class: "ob-find-level",
    placeholder: `Search ${counted(total, "level")}`,
    "aria-label": "Search levels",
    value: state.levelQuery,
    oninput(event) {
      state.levelQuery = event.target.value;
      app.send({ do: "find", query: state.levelQuery });
    },
  };
  const own = { class: classes("ob-own", state.over === null && "ob-over"), ...dropZone(app, null) };
  return h("div", { class: "ob-bar-of-tools ob-chip-tools" },
    (total > 12 || fine.query) && h("input", search),
    (fine.found > fine.levels?.length || fine.query) &&
      h("span", { class: "ob-hint" }, `${amount(fine.levels.length)} shown of ${amount(fine.found)}`),
    homeless.length > 0 && h("span", { class: "ob-chips" }, h("span", { class: "ob-hint" }, "In no bin:"), homeless),
    state.picked
      ? button("Move to a new bin", !isApart, () => movePicked(app, null), own)
      : h("span", { class: "ob-hint ob-own" }, `Drag ${what} to a row, or click to pick.`),
  );
}
