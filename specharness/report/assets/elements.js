// Building the page. Strings only ever become text nodes and attribute values.

const ACTIVE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const MARKS = {
  satisfied: "✓", failed: "✕", stale: "!", unknown: "○", absent: "–",
  guard: "⊘", advisory: "i", abstain: "?",
};

const byId = (id) => document.getElementById(id);

function inert(text) {
  return String(text).replace(ACTIVE, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null) node.setAttribute(name, inert(value));
  }
  for (const child of children.flat(2)) {
    if (child instanceof Node) node.append(child);
    else if (child) node.append(inert(child));
  }
  return node;
}

function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Whoever had the keyboard's focus keeps it, if the new content has the same `data-key`.
function show(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren();
  filled(parent, {}, children);
  if (!key) return;
  const again = [...parent.querySelectorAll("[data-key]")].find((n) => n.dataset.key === key);
  again?.focus({ preventScroll: true });
}

function badge(state, text = state) {
  const mark = element("b", { "aria-hidden": true }, MARKS[state]);
  return element("span", { class: `badge ${state}` }, mark, text);
}

function listed(names, limit = 3) {
  const more = names.length > limit ? ` and ${names.length - limit} more` : "";
  return names.slice(0, limit).join(", ") + more;
}

function shortened(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}
