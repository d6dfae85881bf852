// The run's data, and the two things that a reader chooses: an event and an obligation.

const run = JSON.parse(byId("data").textContent);
const last = run?.events.length;
const tracks = new Map(run?.tracks);
const choice = { seq: last, id: null };
const views = [];

const eventAt = (seq) => run.events[seq - 1];

function choose(change) {
  Object.assign(choice, change);
  choice.seq = Math.min(Math.max(Math.round(choice.seq) || 1, 1), last);
  for (const draw of views) draw();
}

// The index of the last item whose place is at most `seq`, or -1.
function latest(items, seq, place) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (place(items[middle]) <= seq) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function planNow() {
  return run.plans[latest(run.plans, choice.seq, (plan) => plan.seq)];
}

function standing(id) {
  const track = tracks.get(id) ?? [];
  const found = track[latest(track, choice.seq, (entry) => entry[0])];
  const [since, state, evidence, reason] = found ?? [1, "absent"];
  return { since, state, evidence, reason };
}

function isSigned() {
  const found = run.signed[latest(run.signed, choice.seq, (span) => span[0])];
  return Boolean(found) && choice.seq < (found[1] ?? Infinity);
}

function eventLink(seq, text = `event ${seq}`) {
  const onclick = () => choose({ seq });
  return element("button", { class: "link", "data-key": `event ${seq}`, onclick }, text);
}

function obligationButton(id, content, attributes = {}) {
  const terms = { "data-key": id, "aria-pressed": id === choice.id, onclick: () => choose({ id }) };
  return element("button", { ...terms, ...attributes }, content);
}
