// Resources, the obligations that read them, those that need them, and the path of an invalidation.

const NODE = { width: 150, height: 30, across: 192, down: 40 };
const MAX_OBLIGATIONS = 24;
const MAX_RESOURCES = 24;
const RUNNERS = "\0runners";

// The last change that made the chosen obligation stale, or else any.
function causeNow() {
  const index = latest(run.causes, choice.seq, (cause) => cause.seq);
  const newest = run.causes[index];
  if (newest?.seq === choice.seq || eventAt(choice.seq).type === "invalidation") return newest;
  const touches = (cause, n) => n <= index && cause.stale.some(([id]) => id === choice.id);
  return run.causes.findLast(touches) ?? newest;
}

function causeText(cause) {
  if (!cause) return ["No evidence has gone stale so far."];
  const origin = eventAt(cause.seq);
  const what = cause.changed.length ? `${listed(cause.changed)} changed` : `${origin.type} was recorded`;
  const action = cause.action && eventAt(cause.action);
  const how = cause.named ? "wrote there" : "ran a command";
  const after = action ? [`, after ${action.actor} ${how} at `, eventLink(cause.action)] : [];
  const stillStale = cause.stale.some(([id]) => standing(id).state === "stale");
  const stale = listed(cause.stale.map(([id]) => id), 5);
  const opening = stillStale ? "" : "Earlier, ";
  return [opening, element("strong", {}, what), " at ", eventLink(cause.seq), after, `. That made ${stale} stale.`];
}

// In a large plan: the chosen obligation, the path, and their neighbours.
function obligationsShown(hard, cause) {
  if (hard.length <= MAX_OBLIGATIONS) return hard;
  const chosen = hard.filter((o) => o.id === choice.id);
  const near = new Set([
    choice.id,
    ...chosen.flatMap((o) => o.needs),
    ...(cause?.stale.map(([id]) => id) ?? []),
    ...hard.filter((o) => o.needs.includes(choice.id)).map((o) => o.id),
  ]);
  const kept = new Set([...near].slice(0, MAX_OBLIGATIONS));
  return hard.filter((o) => kept.has(o.id));
}

function layout(obligations, cause) {
  const stale = new Map(cause?.stale);
  const changed = new Set(cause?.resources);
  const byName = new Map(obligations.map((o) => [o.id, o]));
  const nodes = new Map();
  const resources = new Map();
  const edges = [];
  const nodeOf = (o) => {
    if (!nodes.has(o.id)) {
      const needs = o.needs.filter((id) => byName.has(id)).map((id) => nodeOf(byName.get(id)));
      const node = { id: o.id, column: 1 + Math.max(0, ...needs.map((n) => n.column)) };
      nodes.set(o.id, node);
      for (const from of needs) edges.push({ from, to: node, hit: stale.get(o.id) === from.id });
    }
    return nodes.get(o.id);
  };
  for (const o of obligations) {
    const to = nodeOf(o);
    const reads = [...new Set([...o.inputs, ...o.outputs])].map((name) => [name, [name]]);
    for (const [name, members] of o.runners.length ? [...reads, [RUNNERS, o.runners]] : reads) {
      const hit = stale.get(o.id) === "" && members.some((member) => changed.has(member));
      if (!resources.has(name) && resources.size >= MAX_RESOURCES * (hit ? 2 : 1)) continue;
      const from = resources.get(name) ?? { name, column: 0 };
      resources.set(name, from);
      from.hit ||= hit;
      edges.push({ from, to, hit });
    }
  }
  const sources = [...resources.values()].sort((a, b) => (a.name === RUNNERS) - (b.name === RUNNERS));
  const all = [...sources, ...nodes.values()];
  const rows = [];
  for (const node of all) {
    // A dependent lies level with its prerequisite where there is room.
    const level = node.column > 1 ? edges.find((edge) => edge.to === node).from.row : 0;
    node.row = Math.max(level, rows[node.column] ?? 0);
    rows[node.column] = node.row + 1;
    Object.assign(node, { x: node.column * NODE.across + 2, y: node.row * NODE.down + 4 });
  }
  return { all, edges, width: rows.length * NODE.across - 38, height: Math.max(0, ...rows.flat()) * NODE.down };
}

function resourceName(name) {
  if (name === RUNNERS) return "runners";
  return name === "workspace" ? "whole workspace" : name.replace(/^path:/, "");
}

function drawEdge({ from, to, hit }) {
  const [x1, y1] = [from.x + NODE.width, from.y + NODE.height / 2];
  const [x2, y2] = [to.x - 1, to.y + NODE.height / 2];
  // An edge that skips a column runs in the gap between two rows.
  const lane = y2 + NODE.down / 2;
  const gap = NODE.across - NODE.width;
  const curve = (x, y, toX, toY) => `C${x + gap / 2},${y} ${toX - gap / 2},${toY} ${toX},${toY}`;
  const way = to.column - from.column > 1
    ? `${curve(x1, y1, x1 + gap, lane)} H${x2 - gap} ${curve(x2 - gap, lane, x2, y2)}`
    : curve(x1, y1, x2, y2);
  const head = hit ? ` m-7,-5 l7,5 l-7,5` : "";
  return shape("path", { class: hit ? "edge hit" : "edge", d: `M${x1},${y1} ${way}${head}` });
}

function drawNode(node) {
  const style = { left: `${node.x}px`, top: `${node.y}px` };
  if (node.column === 0) {
    const name = resourceName(node.name);
    const terms = { class: node.hit ? "node resource hit" : "node resource", style, title: name };
    return element("span", terms, node.hit ? `Δ ${name}` : name);
  }
  const { state } = standing(node.id);
  const terms = { class: `node ${state}`, style, "aria-label": `${node.id}, ${state}`, title: node.id };
  return obligationButton(node.id, `${MARKS[state]} ${node.id}`, terms);
}

function drawGraph() {
  const cause = causeNow();
  const hard = planNow().obligations.filter((o) => o.disposition === "hard");
  const shown = obligationsShown(hard, cause);
  const { all, edges, width, height } = layout(shown, cause);
  const part = shown.length < hard.length && `${shown.length} of ${hard.length} obligations. `;
  show(byId("graph-note"), part, cause && "Heavy arrows show the path of the invalidation.");
  show(byId("cause"), causeText(cause));
  const lines = edges.sort((a, b) => a.hit - b.hit).map(drawEdge);
  const size = { width, height: height + 2, "aria-hidden": true };
  show(byId("drawing"), shape("svg", size, lines), all.map(drawNode));
}
