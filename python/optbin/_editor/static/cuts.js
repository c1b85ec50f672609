// The handles of cuts. One moves among the stops that came with the fine classing, so nothing is
// sent until it is let go.

import { classes, h } from "./dom.js";

const MAGNET_PIXELS = 6;
const MARGIN_PIXELS = 48;
const LABEL_ROWS = 2;

/** The cuts as they are drawn: with the one that is being moved in its new place. */
export function shownCuts({ view, state }) {
  return view.cuts.map((cut, at) => (state.moving?.cut === at ? state.moving.stop : cut));
}

/** The roundest stop close to the pointer, or else the nearest. `span` is the axis's share. */
export function stopAt(app, stops, clientX, span) {
  const box = app.find(".ob-plot").getBoundingClientRect();
  const distance = (stop) => Math.abs(box.left + stop.at * span * box.width - clientX);
  const nearest = [...stops].sort((a, b) => distance(a) - distance(b));
  const close = nearest.filter((stop) => distance(stop) <= MAGNET_PIXELS);
  return close.sort((a, b) => b.round - a.round)[0] ?? nearest[0];
}

export function cutHandles(app, span) {
  const cuts = shownCuts(app);
  const width = span * (app.find(".ob-plot")?.clientWidth || 700);
  // A label takes the first row in which it covers no other, or else shows only when pointed at.
  const ends = Array(LABEL_ROWS).fill(-Infinity);
  return cuts.map((cut, at) => {
    const half = 3.6 * cut.text.length + 9;
    const middle = Math.max(half - MARGIN_PIXELS, Math.min(cut.at * width, width / span - half));
    const row = ends.findIndex((end) => end <= middle - half);
    if (row >= 0) ends[row] = middle + half;
    return handle(app, at, cut, { row, shift: middle - cut.at * width, span });
  });
}

function handle(app, at, shown, { row, shift, span }) {
  const { view, state } = app;
  const own = view.cuts[at];
  const [low, high] = [view.cuts[at - 1]?.at ?? 0, view.cuts[at + 1]?.at ?? 1];
  const stops = app.fine.stops.filter((stop) => stop.at > low && stop.at < high);
  if (!stops.some((stop) => stop.at === own.at)) stops.push({ ...own, round: -Infinity });
  stops.sort((a, b) => a.at - b.at);

  const moveTo = (stop) => {
    if (stop.at !== shown.at) app.set({ moving: { cut: at, stop } });
  };
  const cancel = () => {
    if (state.moving && !state.moving.isSent) app.set({ moving: null, grip: null });
  };
  const type = () => {
    const field = app.find(`[data-cut="${at}"]`);
    field.focus();
    field.select();
  };
  function apply() {
    if (shown.at === own.at) return cancel();
    if (state.moving.isSent) return;
    state.moving.isSent = true;
    app.edit({ do: "cut", replaces: at, text: shown.text });
  }

  function onkeydown(event) {
    const place = stops.findIndex((stop) => stop.at === shown.at);
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
    Object.assign(steps, { PageDown: -5, PageUp: 5, Home: -Infinity, End: Infinity });
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // The field takes the focus before the key has its effect, and so receives the digit.
    if (/^[\d.-]$/.test(event.key)) return type();
    const next = Math.max(0, Math.min(place + steps[event.key], stops.length - 1));
    if (event.key in steps) moveTo(stops[next]);
    else if (event.key === "Enter") (shown.at === own.at ? type : apply)();
    else if (event.key === "Escape") app.set({ moving: null, grip: null });
    else if (/^(Delete|Backspace)$/.test(event.key)) app.edit({ do: "merge", bins: [at, at + 1] });
    else return;
    event.preventDefault();
  }

  const props = {
    role: "slider",
    tabindex: 0,
    class: classes("ob-cut", row < 0 && "ob-crowded", shown !== own && "ob-moving"),
    style: `left: ${100 * span * shown.at}%; --row: ${Math.max(row, 0)}`,
    "aria-label": `Cut ${at + 1}`,
    "aria-valuenow": Math.round(100 * shown.at),
    "aria-valuetext": shown.text,
    onkeydown,
    onblur: cancel,
    ondblclick: type,
    onpointerdown(event) {
      if (event.button !== 0) return;
      const target = event.currentTarget;
      const { left, width } = target.getBoundingClientRect();
      target.setPointerCapture(event.pointerId);
      target.focus({ preventScroll: true });
      state.grip = { start: event.clientX, offset: event.clientX - left - width / 2 };
    },
    onpointermove(event) {
      const { grip } = state;
      // A click that trembles is no drag.
      if (!grip || (!state.moving && Math.abs(event.clientX - grip.start) < 3)) return;
      moveTo(stopAt(app, stops, event.clientX - grip.offset, span));
    },
    onpointerup() {
      if (state.grip) apply();
      state.grip = null;
    },
    onpointercancel: () => app.set({ moving: null, grip: null }),
  };
  return h("div", props, h("span", { style: `margin-left: ${shift}px` }, shown.text));
}
