// One lane for each obligation, against the events in view.

const ZOOMS = [2000, 500, 100, 30];
const MAX_TICKS = 400;
let inView = null;

function setUpTimeline() {
  const zooms = ZOOMS.filter((span) => span < last);
  const options = zooms.map((span) => element("option", { value: span }, `${span} events`));
  show(byId("zoom"), element("option", { value: last }, "All events"), options);
  byId("zoom").hidden = !zooms.length;
  byId("zoom").value = last > MAX_TICKS ? 100 : last;
  byId("zoom").onchange = drawTimeline;
  const keys = ["satisfied", "failed", "stale", "unknown"].map((state) =>
    element("li", {}, element("span", { class: `span ${state}` }, MARKS[state]), state));
  show(byId("legend"), keys);
  byId("lanes").onpointerdown = byId("lanes").onpointermove = scrub;
  views.push(drawTimeline);
}

function scrub(pointer) {
  const lane = pointer.target.closest(".lane");
  if (!lane || pointer.buttons !== 1) return;
  const box = lane.getBoundingClientRect();
  const offset = Math.floor(((pointer.clientX - box.left) / box.width) * inView.span);
  const id = (pointer.type === "pointerdown" && inView.ids.get(lane)) || choice.id;
  choose({ seq: inView.first + Math.min(offset, inView.span - 1), id });
}

function drawTimeline() {
  const span = Number(byId("zoom").value);
  const offset = choice.seq - inView?.first;
  if (span !== inView?.span || offset < 0 || offset >= span) {
    const first = Math.max(1, Math.min(choice.seq - (span >> 1), last - span + 1));
    inView = { first, span, pixels: byId("lanes").clientWidth - 110, ids: new Map(), labels: new Map() };
    drawLanes();
  }
  byId("lanes").style.setProperty("--cursor", `${place(choice.seq + 0.5)}%`);
  for (const [id, label] of inView.labels) label.setAttribute("aria-pressed", id === choice.id);
}

const place = (seq) => ((seq - inView.first) / inView.span) * 100;

function drawLanes() {
  const isHard = (track) => track.some(([, state]) => state === "unknown");
  const order = run.plans.toReversed().flatMap((plan) => plan.obligations.map((o) => o.id));
  const rows = [...new Set(order)].filter((id) => isHard(tracks.get(id))).map((id) => {
    const track = tracks.get(id);
    const spans = track.map(([from, state], n) => [from, track[n + 1]?.[0], state, state]);
    const lane = element("div", { class: "lane" }, bars(spans));
    inView.ids.set(lane, id);
    inView.labels.set(id, obligationButton(id, id, { class: "label", title: id }));
    return [inView.labels.get(id), lane];
  });
  const signed = run.signed.map(([from, to]) => [from, to, "signed", "signed"]);
  const row = (name, lane) => [element("span", { class: "label" }, name), lane];
  show(
    byId("lanes"),
    row("", element("div", { class: "lane axis" }, axis())),
    row("Events", element("div", { class: "lane ticks" }, ticks())),
    row("Completion", element("div", { class: "lane" }, bars(signed))),
    rows,
  );
}

function bars(spans) {
  const end = inView.first + inView.span;
  return spans.flatMap(([from, to, state, name]) => {
    const [left, right] = [Math.max(from, inView.first), Math.min(to ?? end, end)];
    if (left >= right || state === "absent") return [];
    const width = place(right) - place(left);
    const mark = MARKS[state] ?? "✓";
    const pixels = (width / 100) * inView.pixels;
    const text = pixels > 84 ? `${mark} ${name}` : pixels > 17 ? mark : "";
    const style = { left: `${place(left)}%`, width: `${width}%` };
    const title = `${name} from event ${from}`;
    return [element("span", { class: `span ${state}`, style, title }, text)];
  });
}

function axis() {
  const steps = [1, 2, 5].flatMap((n) => [0, 1, 2, 3, 4, 5].map((power) => n * 10 ** power));
  const step = Math.min(...steps.filter((size) => inView.span / size <= Math.max(inView.pixels / 46, 2)));
  const numbers = [];
  for (let seq = Math.ceil(inView.first / step) * step; place(seq + 0.5) < 100; seq += step) {
    numbers.push(element("span", { style: { left: `${place(seq + 0.5)}%` } }, String(seq)));
  }
  return numbers;
}

const TICKS = {
  start: "▶", amendment: "✎", observation: "Δ", authorization: "›", invalidation: "!",
  error: "?", rejection: "⊘", refusal: "⊘", completion: "★", close: "■",
};

function tickOf({ type, fields }) {
  if (type === "evidence") return fields.result === "passed" ? "✓" : "✕";
  return fields.decision === "block" && type === "authorization" ? "⊘" : TICKS[type] ?? "·";
}

function ticks() {
  if (inView.span > MAX_TICKS) return element("em", {}, "Show fewer events to see each one.");
  return run.events.slice(inView.first - 1, inView.first - 1 + inView.span).map((event, n) => {
    const seq = inView.first + n;
    const style = { left: `${place(seq + 0.5)}%` };
    const title = `${seq} ${event.type}: ${event.summary}`;
    return element("span", { style, title }, inView.pixels / inView.span < 8 ? "|" : tickOf(event));
  });
}
