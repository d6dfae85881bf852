// The spec as it was frozen, each unit marked with what became of it.

const WORST_FIRST = ["failed", "stale", "unknown", "satisfied"];
let specShown = null;

function drawUnit({ source, disposition, reason }) {
  const kind = /^\s*(```|~~~)/.test(source.text) ? "code" : /^#+ /.test(source.text) ? "heading" : "";
  const [opening, ...rest] = source.text.split("\n");
  // The mark beside a requirement says what its block does, so the block is folded away.
  const text = /^\s*(```+|~~~+)\s*obligation/.test(opening)
    ? element("details", {}, element("summary", {}, "obligation block"), rest.slice(0, -1).join("\n"))
    : source.text;
  const note = !["hard", "guard", "residual"].includes(disposition) && element("small", {}, reason);
  return element(
    "div",
    { class: `unit ${disposition}` },
    element("span", { class: "line" }, String(source.line)),
    element("div", { class: `text ${kind}` }, text, note),
    element("div", { class: "marks" }),
  );
}

function markUnit(unit, row) {
  const states = unit.ids.map((id) => standing(id).state);
  const look = `${states} ${unit.ids.indexOf(choice.id)}`;
  if (row.dataset.look === look) return;
  row.dataset.look = look;
  row.className = `unit ${WORST_FIRST.find((s) => states.includes(s)) ?? unit.disposition}`;
  const marks = unit.ids.map((id, n) =>
    obligationButton(id, badge(states[n], `${shortened(id, 22)}: ${states[n]}`), { class: "bare" }));
  const isPlain = !marks.length && unit.disposition in MARKS;
  show(row.lastChild, isPlain ? badge(unit.disposition) : marks);
}

function drawSpec() {
  const plan = planNow();
  if (specShown?.plan !== plan) {
    specShown = { plan, rows: plan.units.map(drawUnit) };
    const parts = plan.units.map(({ source }, n) => [
      source.file !== plan.units[n - 1]?.source.file && element("h3", {}, source.file),
      specShown.rows[n],
    ]);
    show(byId("units"), parts);
    byId("spec").hidden = !plan.units.length;
    const version = plan.seq > 1 ? `As amended at event ${plan.seq}. ` : "";
    show(byId("spec-note"), `${version}Unmarked text is context.`);
  }
  plan.units.forEach((unit, n) => markUnit(unit, specShown.rows[n]));
}
