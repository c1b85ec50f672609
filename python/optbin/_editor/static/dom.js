// Describes elements, and brings the page into line with them. Elements are reused, so focus and a
// drag survive each redraw. Every string becomes a text node, and none is ever parsed as markup.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

/** An absent child keeps its place, so that its siblings keep their elements. */
export function h(tag, props, ...children) {
  const nodeOf = (child) => (child?.tag ? child : child || child === 0 ? String(child) : "");
  return { tag, props: props ?? {}, children: children.flat().map(nodeOf) };
}

export function classes(...names) {
  return names.filter(Boolean).join(" ");
}

/** A button that can't act keeps the focus, which a disabled one would drop. */
export function button(text, enabled, action, props) {
  const onclick = () => enabled && action();
  return h("button", { type: "button", "aria-disabled": !enabled, onclick, ...props }, text);
}

export function patch(parent, nodes) {
  const present = [...parent.childNodes];
  present.slice(nodes.length).forEach((extra) => extra.remove());
  nodes.forEach((node, at) => {
    let element = present[at];
    if (!element || drawn.get(element)?.tag !== node.tag) {
      const made = create(node, parent);
      if (element) element.replaceWith(made);
      else parent.append(made);
      element = made;
    }
    if (node.tag) update(element, node);
    else if (element.data !== node) element.data = node;
  });
}

function create(node, parent) {
  if (!node.tag) return document.createTextNode(node);
  const isSvg = node.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
}

function update(element, node) {
  const [before, props] = [drawn.get(element)?.props ?? {}, node.props];
  drawn.set(element, node);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (value === before[name] || name === "value" || name === "stamp") continue;
    if (name.startsWith("on")) element[name] = value ?? null;
    else if (name === "checked") element.checked = value;
    else if (name === "style") element.style.cssText = value ?? "";
    else if (value == null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  patch(element, node.children);
  // A new `stamp` discards what was typed into a field, unless the user is still in it.
  const isStale = props.stamp !== before.stamp && !element.matches(":focus");
  if ("value" in props && (props.value !== before.value || isStale)) element.value = props.value;
}
