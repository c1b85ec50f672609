// The table of bins, in which they are chosen, cuts are typed and chips are moved.

import { chipsOf, dropZone, holdsPicked, movePicked } from "./chips.js";
import { button, classes, h } from "./dom.js";
import { fixed, isSetByRule, metricsOf, pValue, percent, rowCount } from "./format.js";

/** The heading of each column of figures, with a call that gives a bin's cell. */
function columnsOf({ view, state }, bins, isTest) {
  const { woe, rate } = metricsOf(view);
  const plain = (heading, key, text, title) =>
    bins[key] && { heading, title, cell: (at) => text(bins[key][at]) };
  const metric = (heading, key, { text }) => ({
    heading,
    cell(at) {
      const figure = bins[key][state.classAt][at];
      const title = "Not measured: the bin has too few rows, or missing= sets its WoE";
      return isSetByRule(key, figure) ? h("i", { title }, `(${text(figure[0])})`) : text(figure[0]);
    },
  });
  return [
    plain("Rows", "count", rowCount),
    !isTest && plain("Real", "real_rows", rowCount, "The real rows behind the sampling weights"),
    plain("Share", "share", percent),
    !isTest && plain("Events", "count_pos", rowCount),
    metric(rate.name === "Mean" ? "Mean" : "Rate", "rate", rate),
    metric("WoE", "woe", woe),
    !isTest && plain("IV", "iv", (iv) => fixed(iv, 4)),
    plain("p", "p_value", pValue, "The p-value of the difference from the bin above"),
  ].filter(Boolean);
}

export function binTable(app) {
  const { view, state } = app;
  const { bins } = view;
  const test = view.test?.bins;
  const [own, ofTest] = [columnsOf(app, bins, false), test ? columnsOf(app, test, true) : []];
  const cells = (columns, at, name) => columns.map(({ cell }, column) =>
    h("td", { class: classes(name, !column && "ob-first") }, at < 0 ? "–" : cell(at)));
  const headings = (columns, name) => columns.map(({ heading, title }, column) =>
    h("th", { scope: "col", title, class: classes(name, !column && "ob-first") }, heading));

  function row(label, at) {
    const isRegular = at < view.regular;
    const box = {
      type: "checkbox",
      checked: state.chosen.has(at),
      "aria-label": `Choose bin ${at}: ${label}`,
      onchange: () => app.toggle(at),
    };
    const props = {
      class: classes(state.chosen.has(at) && "ob-chosen", state.over === at && "ob-over"),
      ...(isRegular && dropZone(app, at)),
    };
    const here = { class: "ob-here", "aria-label": `Move here, into bin ${at}` };
    const canTake = isRegular && state.picked && !state.isDragging && !holdsPicked(app, at);
    return h("tr", props,
      h("td", { class: "ob-id" }, h("label", null, h("input", box), at)),
      h("th", { scope: "row", class: "ob-contents" },
        h("div", null,
          h("div", { class: "ob-chips" }, contents(app, label, at)),
          canTake && button("Move here", true, () => movePicked(app, at), here),
        ),
      ),
      cells(own, at),
      cells(ofTest, test?.bin.indexOf(label), "ob-of-test"),
    );
  }
  // The test rows may have missing or special values that the fit had none of.
  const onlyInTest = (label, at) => !bins.bin.includes(label) && h("tr", null,
    h("td"),
    h("th", { scope: "row", class: "ob-contents" }, h("bdi", null, label)),
    cells(own, -1),
    cells(ofTest, at, "ob-of-test"),
  );

  return h("div", { class: "ob-scroll ob-bins" },
    h("table", { class: "ob-table" },
      h("thead", null,
        test && h("tr", { class: "ob-samples" },
          h("td", { colspan: 2 }),
          h("th", { colspan: own.length, class: "ob-first" }, "Data"),
          h("th", { colspan: ofTest.length, class: "ob-first ob-of-test" }, "◇ Test"),
        ),
        h("tr", null,
          h("th", { colspan: 2, class: "ob-contents" },
            view.levels ? `Bin, with each level's ${metricsOf(view).rate.name.toLowerCase()}` : "Bin",
          ),
          headings(own),
          headings(ofTest, "ob-of-test"),
        ),
      ),
      h("tbody", null, bins.bin.map(row), (test?.bin ?? []).map(onlyInTest).filter(Boolean)),
    ),
  );
}

function contents(app, label, at) {
  const { cuts, grid, regular } = app.view;
  if (grid) return [h("bdi", { class: "ob-rectangle", title: label }, label)];
  return [cuts && at < regular && interval(app, at), ...chipsOf(app, at)];
}

function interval(app, at) {
  const { cuts, answers } = app.view;
  const lower = `(${cuts[at - 1]?.text ?? "-inf"},`;
  if (!cuts[at]) return h("span", { class: "ob-range" }, `${lower} inf)`);
  const field = {
    type: "text",
    size: Math.max(3, cuts[at].text.length),
    value: cuts[at].text,
    stamp: answers,
    "data-cut": at,
    "aria-label": `Upper end of bin ${at}`,
    onchange: (event) => app.edit({ do: "cut", replaces: at, text: event.target.value }),
    onkeydown(event) {
      if (event.key === "Escape") event.target.value = cuts[at].text;
    },
  };
  return h("span", { class: "ob-range" }, h("span", null, lower), " ", h("span", null, h("input", field), "]"));
}
