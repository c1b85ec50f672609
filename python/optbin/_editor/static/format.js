// Numbers and statuses as text. They are written as Python writes them, whatever the locale.

const NONE = "–";
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FOUR_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

const signed = (text) => text.replace(/^-(?=[0.]*$)/, "").replace(/^-/, "−");

export function fixed(x, digits) {
  return x == null ? NONE : signed(Math.abs(x) >= 1000 ? WHOLE.format(x) : x.toFixed(digits));
}

export function amount(x) {
  return x == null ? NONE : signed((Math.abs(x) >= 1000 ? WHOLE : FOUR_DIGITS).format(x));
}

/** Rows, or their weight. */
export function rowCount(x) {
  return x >= 100 ? WHOLE.format(x) : amount(x);
}

export function percent(x) {
  return x == null ? NONE : `${fixed(100 * x, x > 0 && x < 0.01 ? 2 : 1)}%`;
}

export function pValue(x) {
  return x == null ? "" : x < 0.001 ? "<0.001" : x.toFixed(3);
}

export function counted(number, noun) {
  return `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** The names and formats of the two metrics, for a kind of target. */
export function metricsOf(view) {
  if (view.target_type === "continuous") {
    const of = (name) => ({ name, text: amount, tick: amount });
    return { woe: of("WoE"), rate: of("Mean") };
  }
  return {
    woe: { name: "WoE", text: (x) => fixed(x, 3), tick: amount },
    rate: { name: "Event rate", text: percent, tick: (x) => `${amount(100 * x)}%` },
  };
}

/** Whether a figure is no measurement, but a WoE that a rule set: as for a bin of too few rows. */
export function isSetByRule(metric, [, low]) {
  return metric === "woe" && low == null;
}

/** A status in words, with a sign that needs no colour. */
export function statusOf(status) {
  const text = status.replaceAll("_", " ");
  if (status === "ok") return { text, sign: "", tone: "" };
  if (status === "edited" || status === "refitted") return { text, sign: "✎", tone: "ob-edited" };
  if (/^(skipped|dropped)/.test(status)) return { text, sign: "∅", tone: "ob-absent" };
  return { text, sign: "▲", tone: "ob-warned" };
}

/** What a tooltip says of one bin of a table. */
export function described(app, bins, at, label = bins.bin[at]) {
  const figure = ([key, { name, text }]) => {
    const [value, low, high] = bins[key][app.state.classAt][at];
    return `${name} ${text(value)}${low == null ? "" : ` (${text(low)} to ${text(high)})`}`;
  };
  const rows = `${counted(bins.count[at], "row")}, ${percent(bins.share[at])}`;
  return [label, rows, ...Object.entries(metricsOf(app.view)).map(figure)].join("\n");
}
