// Holds what the user has chosen, sends intentions to Python one at a time, and draws its answers.

import { h, patch } from "./dom.js";
import { featureList, rankedFeatures } from "./features.js";
import { actionsOn, panel } from "./panel.js";

const nothingChosen = () => ({
  chosen: new Set(), // The ids of the chosen bins.
  picked: null, // The chips that are to move: some levels, or one missing or special value.
  isDragging: false, // Whether those are being dragged,
  over: undefined, // and over which bin.
  moving: null, // A cut, with the stop that it has been moved to.
  grip: null, // Where the pointer took hold of it.
});

class App {
  id = `ob-${Math.random().toString(36).slice(2)}`;
  state = { metric: "woe", classAt: 0, query: "", levelQuery: "", scroll: 0, ...nothingChosen() };
  #queue = [];
  #sent = 0;
  #awaited = null;

  constructor(model, root) {
    Object.assign(this, { model, root, first: JSON.parse(model.get("_features")) });
    root.onkeydown = (event) => this.#onKey(event);
  }

  get isWaiting() {
    return this.#awaited !== null;
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  set(changes) {
    Object.assign(this.state, changes);
    this.draw();
  }

  toggle(bin) {
    if (!this.state.chosen.delete(bin)) this.state.chosen.add(bin);
    this.draw();
  }

  /** An edit names bins by their ids, so it says which bins the user saw. */
  edit(intention) {
    this.send({ ...intention, revision: this.view.revision });
  }

  send(intention) {
    // Of the features or searches that a user runs through, only the last matters.
    if (/^(show|find)$/.test(intention.do) && this.#queue.at(-1)?.do === intention.do) this.#queue.pop();
    this.#queue.push(intention);
    this.#sendNext();
    this.draw();
  }

  #sendNext() {
    if (this.isWaiting || !this.#queue.length) return;
    this.#awaited = `${this.id}-${++this.#sent}`;
    this.model.set("_intention", JSON.stringify({ ...this.#queue.shift(), id: this.#awaited }));
    this.model.save_changes();
  }

  receive() {
    const [view, fine] = ["_view", "_fine"].map((name) => JSON.parse(this.model.get(name)));
    // A host may deliver the two in either order.
    if (view.fine !== fine.id) return;
    const { state } = this;
    if (view.revision !== this.view?.revision) Object.assign(state, nothingChosen());
    if (view.name !== this.view?.name) state.levelQuery = fine.query ?? "";
    if (view.answers === this.#awaited) this.#awaited = null;
    Object.assign(this, { view, fine, ranked: rankedFeatures(this.first, view.steps) });
    if (fine.is_to_come && !this.isWaiting && !this.#queue.length && !view.refusal) {
      this.#queue.push({ do: "find", query: "" });
    }
    this.#sendNext();
    if (!this.isWaiting) {
      state.wanted = null;
      if (state.moving?.isSent) state.moving = null;
    }
    this.draw();
  }

  draw() {
    const hadFocus = this.root.matches(":focus-within");
    this.root.setAttribute("aria-busy", this.isWaiting);
    patch(this.root, [h("div", { class: "ob-layout" }, featureList(this), panel(this))]);
    // If an edit removed the focused element, the next key must not go to the notebook.
    if (hadFocus && !this.root.matches(":focus-within")) this.find(".ob-panel").focus({ preventScroll: true });
  }

  #onKey(event) {
    event.stopPropagation();
    const isTyping = event.target.matches("select, input:not([type=checkbox])");
    const command = event.ctrlKey || event.metaKey;
    const key = `${command ? "Ctrl+" : ""}${command && event.shiftKey ? "Shift+" : ""}${event.key.toLowerCase()}`;
    // In a cut that has been applied there is no typing left to undo.
    const isApplied = event.target.value === this.view.cuts?.[event.target.dataset.cut]?.text;
    if (event.altKey || event.defaultPrevented || (isTyping && !(command && isApplied))) return;
    const { merge, split } = actionsOn(this);
    const ifPossible = ([isPossible, action]) => () => isPossible && action();
    const action = {
      "Ctrl+z": () => this.send({ do: "undo" }),
      "Ctrl+Shift+z": () => this.send({ do: "redo" }),
      "Ctrl+y": () => this.send({ do: "redo" }),
      m: ifPossible(merge),
      s: ifPossible(split),
      r: () => this.find(".ob-reason")?.focus(),
      "/": () => this.find(".ob-find").focus(),
      escape: () => this.set(nothingChosen()),
    }[key];
    if (!action) return;
    event.preventDefault();
    action();
  }
}

function render({ model, el }) {
  const root = document.createElement("div");
  root.className = "optbin-editor";
  // Without this, JupyterLab takes keys such as M and Z as commands for the cell.
  root.dataset.lmSuppressShortcuts = "true";
  el.append(root);
  const app = new App(model, root);
  const receive = () => app.receive();
  const events = ["change:_view", "change:_fine"];
  events.forEach((name) => model.on(name, receive));
  receive();
  // Which labels have room depends on the width.
  const resizing = new ResizeObserver(() => requestAnimationFrame(() => app.view && app.draw()));
  resizing.observe(root);
  return () => {
    resizing.disconnect();
    events.forEach((name) => model.off(name, receive));
  };
}

export default { render };
