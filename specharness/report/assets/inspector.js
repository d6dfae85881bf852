// The chosen obligation's evidence, and the events around the chosen one.

const NEAR = 7;
const MAX_FOUND = 50;

function value(given) {
  if (typeof given === "string" && /^(\S+:)?[0-9a-f]{32,}$/.test(given)) return digestOf(given);
  if (typeof given !== "object") return String(given);
  if (Array.isArray(given)) return given.map((item) => element("div", {}, value(item)));
  return facts(Object.entries(given ?? {}));
}

function facts(pairs) {
  const rows = pairs
    .filter(([, given]) => given != null && given !== "")
    .map(([name, given]) => [
      element("dt", {}, name.replaceAll("_", " ")),
      element("dd", {}, given instanceof Node ? given : value(given)),
    ]);
  return element("dl", {}, rows);
}

const digestOf = (text) => element("code", { class: "digest", title: text }, text);
const printed = (text) => text && element("pre", { tabindex: 0, "aria-label": "Output" }, text);

function drawEvidence() {
  const obligation = planNow().obligations.find((o) => o.id === choice.id);
  if (!obligation) return show(byId("evidence"), `The plan has no ${choice.id} at this event.`);
  const { state, evidence, reason } = standing(choice.id);
  const event = evidence && eventAt(evidence);
  const fields = event?.fields ?? {};
  const result = event && element("span", {}, `${fields.result} at `, eventLink(evidence), `, ${event.at}`);
  show(
    byId("evidence"),
    element("h3", {}, element("span", {}, obligation.id), badge(state)),
    element("blockquote", {}, obligation.source.text),
    facts([
      [state === "satisfied" ? "note" : "why", reason],
      [obligation.check, Object.keys(obligation.params).length ? paramsOf(obligation) : null],
      ["result", result ?? (obligation.disposition === "hard" ? "none yet" : "not proven")],
      ["provider", fields.provider],
      ["its key", fields.attestation?.key],
      ["validator", fields.validator],
      ["bound to", fields.dependencies],
      ["repair", fields.repair],
    ]),
    printed(fields.output),
  );
}

function paramsOf({ params }) {
  const lines = Object.entries(params).map(([key, given]) => `${key} = ${JSON.stringify(given)}`);
  return element("code", {}, lines.join("\n"));
}

function eventsListed() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  let numbers = run.events.map((_, n) => n + 1);
  if (words.length) {
    numbers = numbers.filter((seq) => {
      const { type, actor, summary } = eventAt(seq);
      const text = `${type} ${actor} ${summary}`.toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }
  const size = words.length ? MAX_FOUND : NEAR;
  const middle = latest(numbers, choice.seq, (seq) => seq) - (size >> 1);
  const first = Math.max(0, Math.min(middle, numbers.length - size));
  return { shown: numbers.slice(first, first + size), found: words.length ? numbers.length : null };
}

function drawEvents() {
  const { shown, found } = eventsListed();
  const items = shown.map((seq) => {
    const event = eventAt(seq);
    const terms = { "data-key": seq, "aria-current": seq === choice.seq, title: event.summary };
    const parts = [String(seq), tickOf(event), event.type, event.summary];
    const cells = parts.map((part) => element("span", {}, part));
    return element("li", {}, element("button", { ...terms, onclick: () => choose({ seq }) }, cells));
  });
  const count = found !== null && element("li", { class: "count" }, `${shown.length} of ${found} found`);
  show(byId("events"), count, items);
  const { type, at, actor, hash, key, fields } = eventAt(choice.seq);
  const output = type === "observation" ? null : fields.output;
  const own = Object.entries(fields).filter(([name]) => !output || name !== "output");
  const pairs = [["by", `${actor}, at ${at}`], ...own, ["hash", hash], ["signed by", key]];
  show(byId("event"), facts(pairs), printed(output));
}
