// The bins of one column: their WoE or rate over the fine classing, and their shares below.
// Places across are shares of the width, so the chart follows the notebook's without a redraw.

import { cutHandles, shownCuts, stopAt } from "./cuts.js";
import { classes, h } from "./dom.js";
import { described, isSetByRule, metricsOf, percent } from "./format.js";

const [TOP, BOTTOM, BARS_TOP, BARS_BOTTOM] = [8, 188, 214, 258];

const across = (x) => `${100 * x}%`;
const tooltip = (text) => h("title", null, text);

export function chart(app) {
  const { view, state } = app;
  const { bins } = view;
  const { bands, span } = layOut(app);
  const figuresOf = (table) => table[state.metric][state.classAt];
  const isMeasured = (table, at) => table.count[at] > 0 && !isSetByRule(state.metric, figuresOf(table)[at]);
  const dots = fineDots(app, bands, span)
    .filter((dot) => isMeasured(app.fine.bins, dot.at))
    .map((dot) => ({ ...dot, value: figuresOf(app.fine.bins)[dot.at][0] }));
  const test = view.test?.bins;
  const { y, ticks } = scale([...figuresOf(bins), ...(test ? figuresOf(test) : [])], dots);
  const tallest = Math.max(...bins.share, ...(test?.share ?? []));
  const top = (share) => BARS_BOTTOM - (share / tallest) * (BARS_BOTTOM - BARS_TOP);
  const pixels = app.find(".ob-plot")?.clientWidth || 700;

  function bin([left, right], at) {
    const [value, low, high] = figuresOf(bins)[at];
    const [x1, x2, middle] = [left, right, (left + right) / 2].map(across);
    const box = (name, from, to) =>
      h("rect", { class: name, x: x1, width: across(right - left), y: from, height: to - from });
    const level = (name, height) => h("line", { class: name, x1, x2, y1: height, y2: height });
    const other = test?.bin.indexOf(bins.bin[at]) ?? -1;
    const barTop = top(bins.share[at]);
    const eventShare = view.target_type === "continuous" ? 0 : bins.rate[state.classAt][at][0];
    const isStale = state.moving && [at, at - 1].includes(state.moving.cut);
    const props = {
      class: classes("ob-bin", state.chosen.has(at) && "ob-chosen", isStale && "ob-stale"),
      onclick: () => app.toggle(at),
    };
    const labelTop = Math.min(barTop, other < 0 ? barTop : top(test.share[other])) - 4;
    return h("g", props,
      tooltip(described(app, bins, at) + (other < 0 ? "" : `\n\n${described(app, test, other, "On test")}`)),
      box("ob-band", 0, BARS_BOTTOM),
      low != null && box("ob-interval", y(high), y(low)),
      value != null && level(classes("ob-value", !isMeasured(bins, at) && "ob-set"), y(value)),
      box("ob-bar", barTop, BARS_BOTTOM),
      box("ob-events", top(bins.share[at] * eventShare), BARS_BOTTOM),
      other >= 0 && level("ob-test-share", top(test.share[other])),
      (right - left) * pixels > 36 && h("text", { x: middle, y: labelTop }, percent(bins.share[at])),
      other >= 0 && isMeasured(test, other) && testMark(middle, figuresOf(test)[other], y),
    );
  }

  const largest = Math.max(...dots.map((dot) => app.fine.bins.count[dot.at]));
  function dot({ at, x, value, label }) {
    const r = 1.6 + 1.8 * Math.sqrt(app.fine.bins.count[at] / largest);
    const isOutside = value < ticks.least || value > ticks.most;
    const props = { class: classes("ob-dot", isOutside && "ob-outside"), cx: across(x), cy: y(value), r };
    return h("circle", props, tooltip(described(app, app.fine.bins, at, label)));
  }

  const metric = metricsOf(view)[state.metric];
  const tick = (value) => h("g", { class: classes("ob-tick", value === 0 && "ob-zero") },
    h("line", { x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
    h("text", { x: -6, y: y(value) + 4 }, metric.tick(value)),
  );
  const label = ([left, right], at) => h("span",
    { style: `left: ${across(left)}; width: ${across(right - left)}`, title: bins.bin[at] },
    h("b", null, at),
    (!view.cuts || at >= view.regular) && h("bdi", null, bins.bin[at].replace(/^Special:? /, "")),
  );
  function addCut(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const stop = event.clientX < left + span * width && stopAt(app, app.fine.stops, event.clientX, span);
    if (stop) app.edit({ do: "cut", replaces: null, text: stop.text });
  }
  const picture = {
    role: "img",
    height: BARS_BOTTOM,
    "aria-label": `${metric.name} and share of each bin. The table below has the figures.`,
    ondblclick: view.cuts && addCut,
  };
  return h("div", { class: classes("ob-plot", view.cuts && "ob-with-cuts") },
    h("svg", picture,
      h("g", null, ticks.values.map(tick)),
      h("text", { class: "ob-axis-name", x: -6, y: BARS_BOTTOM - 2 }, "Share"),
      h("g", null, bands.map(bin)),
      h("g", null, dots.map(dot)),
    ),
    h("div", { class: "ob-labels", "aria-hidden": true }, bands.map(label)),
    h("div", null, view.cuts ? cutHandles(app, span) : []),
  );
}

/** Each bin's left and right edge. Missing and special bins stand apart, after `span`. */
function layOut(app) {
  const { bins, regular, cuts } = app.view;
  const apart = bins.bin.length - regular;
  const width = Math.min(0.1, 0.4 / apart);
  const span = apart ? 0.98 - apart * width : 1;
  const even = Array.from({ length: regular + 1 }, (_, at) => at / regular);
  const edges = cuts ? [0, ...shownCuts(app).map((cut) => cut.at), 1] : even;
  const gap = cuts ? 0 : Math.min(0.004, 0.1 / regular);
  const band = (_, at) => at < regular
    ? [span * edges[at] + gap, span * edges[at + 1] - gap]
    : [1 - (bins.bin.length - at - 0.08) * width, 1 - (bins.bin.length - at - 1) * width];
  return { bands: bins.bin.map(band), span };
}

/** The place of each fine bin: on the axis, or for a level within its bin, by rising rate. */
function fineDots({ fine, view, state }, bands, span) {
  if (!fine.bins) return [];
  if (fine.edges) {
    return fine.edges.slice(1).map((edge, at) => ({ at, x: (span * (fine.edges[at] + edge)) / 2 }));
  }
  const rate = (at) => fine.bins.rate[state.classAt][at][0];
  return view.levels.flatMap((levels, bin) => {
    const [left, right] = bands[bin];
    const x = (rank) => left + ((right - left) * (rank + 0.5)) / levels.length;
    const ranked = [...levels].sort((a, b) => rate(a) - rate(b));
    return ranked.map((at, rank) => ({ at, x: x(rank), label: fine.levels[at] }));
  });
}

/** An axis for all bins and nearly all dots. An interval that is far wider runs off its end. */
function scale(figures, dots) {
  const fine = dots.map((dot) => dot.value).sort((a, b) => a - b);
  const trimmed = Math.floor(fine.length / 41);
  const values = [...figures.map(([value]) => value), ...fine.slice(trimmed, fine.length - trimmed)];
  const known = (list) => list.filter((it) => it != null);
  let [least, most] = [Math.min(...known(values)), Math.max(...known(values))];
  if (least > most) [least, most] = [0, 1];
  const reach = (most - least || Math.abs(most) || 1) / 4;
  const ends = known(figures.flat());
  least = Math.max(Math.min(least, ...ends), least - reach) - reach / 8;
  most = Math.min(Math.max(most, ...ends), most + reach) + reach / 8;
  const power = 10 ** Math.floor(Math.log10((most - least) / 8));
  const step = power * [1, 2, 5, 10].find((it) => (most - least) / (it * power) <= 8.5);
  const first = Math.ceil(least / step);
  const ticks = Array.from({ length: Math.floor(most / step) - first + 1 }, (_, at) => (first + at) * step);
  const y = (value) => BOTTOM - Math.max(0, Math.min(1, (value - least) / (most - least))) * (BOTTOM - TOP);
  return { y, ticks: { values: ticks, least, most } };
}

function testMark(x, [value, low, high], y) {
  return h("svg", { class: "ob-test", x, y: y(value) },
    low != null && h("path", { d: `M0 ${y(high) - y(value)}V${y(low) - y(value)}` }),
    h("path", { d: "M0 -5L5 0L0 5L-5 0Z" }),
  );
}
