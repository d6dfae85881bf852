// The controls, and the first drawing.

function drawScrubber() {
  const hard = planNow().obligations.filter((o) => o.disposition === "hard");
  const met = hard.filter((o) => standing(o.id).state === "satisfied").length;
  const event = eventAt(choice.seq);
  byId("cursor").value = byId("number").value = choice.seq;
  byId("cursor").setAttribute("aria-valuetext", inert(`${choice.seq}, ${event.type}: ${event.summary}`));
  const verdict = isSigned() ? badge("satisfied", "signed") : badge("unknown", "not signed");
  show(byId("then"), `${met} of ${hard.length} satisfied`, verdict);
}

function setUpScrubber() {
  const starts = [...tracks.values(), run.signed].flatMap((track) => track.map(([seq]) => seq));
  const changes = [...new Set([1, ...starts, last])].sort((a, b) => a - b);
  const earlier = () => choose({ seq: changes.findLast((seq) => seq < choice.seq) ?? 1 });
  const later = () => choose({ seq: changes.find((seq) => seq > choice.seq) ?? last });
  byId("earlier").onclick = earlier;
  byId("later").onclick = later;
  byId("cursor").max = byId("number").max = last;
  byId("cursor").oninput = byId("number").onchange = ({ target }) => choose({ seq: target.value });
  byId("search").oninput = drawEvents;
  show(byId("total"), `of ${last}`);
  document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey || target === byId("search")) return;
    if (key === "p") earlier();
    if (key === "n") later();
  });
}

// `report.html#12` opens at event 12.
const linked = () => Number(location.hash.slice(1)) || last;

if (run) {
  document.querySelector("main").hidden = false;
  setUpScrubber();
  setUpTimeline();
  views.push(drawScrubber, drawGraph, drawSpec, drawEvidence, drawEvents);
  choice.seq = Math.min(Math.max(linked(), 1), last);
  const hard = planNow().obligations.filter((o) => o.disposition === "hard");
  const first = hard.find((o) => standing(o.id).state !== "satisfied") ?? hard[0];
  choose({ id: first.id });
  window.onhashchange = () => choose({ seq: linked() });
}
