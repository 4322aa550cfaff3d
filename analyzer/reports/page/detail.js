// What is picked, in full: a finding with its source and the file's folds, a buffer with its source, or a peak.

let redrawArrows = () => {};

function showRemark(text, kind = "quiet") {
  redrawArrows = () => {};
  byId("detail").replaceChildren(element("p", { class: kind, role: "status" }, text));
}

function showDetail({ badge, tone, where, headline }, ...content) {
  redrawArrows = () => {};
  const close = button({ id: "close", "aria-label": "Close the details", title: "Close (Escape)", click: closeDetail }, "✕");
  byId("detail").replaceChildren(
    element("div", { id: "story" }, close,
      element("span", { class: `badge ${tone}` }, badge), element("span", { class: "quiet" }, ` ${where}`),
      element("h2", {}, prose(headline))),
    ...content);
  byId("detail").scrollTop = 0;
}

/** Each fact is a name, its content and perhaps a class. */
const factList = (facts) => element("dl", { id: "facts" }, facts.filter(([, content]) => content.length)
  .flatMap(([name, content, kind]) => [element("dt", { class: kind }, name), element("dd", {}, content)]));

function showFinding(finding) {
  const { file } = finding;
  const view = element("div", { id: "view" });
  const labels = finding.labels.length ? finding.labels : [{ kind: "op", at: finding.at }];
  const steps = ["alias", "control"].flatMap((kind) => finding[kind].map((step) => ({ kind, at: step.at })));
  const asked = [];
  file.findingsByLine ??= Map.groupBy(file.findings, (each) => each.at[0]);

  function pinOf(line) {
    // Where a line has several findings, each click goes on to the next.
    const here = file.findingsByLine.get(line);
    const next = here?.[(here.indexOf(finding) + 1) % here.length];
    const click = () => {
      go(next.id);
      byId("detail").focus({ preventScroll: true });
    };
    return next && button({ class: `pin ${SEVERITIES.find((severity) => here.some((each) => each.severity === severity))}`, title: next.message, "aria-label": `${next.code} on line ${line}`, click }, "●");
  }
  function goTo(line) {
    if (!view.querySelector(`[data-line="${line}"]`)) {
      asked.push(line);
      showSource();
    }
    view.querySelector(`[data-line="${line}"]`).scrollIntoView({ block: "nearest" });
  }
  const path = (each) => each.flatMap((step, position) => [
    position && (step.via === "..." ? " … " : step.back ? " ← " : " → "),
    button({ click: () => goTo(step.at[0]) }, element("code", {}, step.name)),
    element("span", { class: "quiet" }, ` (${["", "..."].includes(step.via) ? "" : `${step.via}, `}line ${step.at[0]})`),
  ]);
  function showSource() {
    const listing = sourceListing(file.lines, labels, { steps, also: [finding.at[0], ...asked], pinOf, done: () => redrawArrows() });
    view.replaceChildren(listing, factList([
      ["alias path", path(finding.alias), "alias"],
      ["control flow", path(finding.control), "control"],
      ...finding.remarks.map(([name, text]) => [name, prose(text)]),
    ]));
    (redrawArrows = () => drawArrows(listing, finding))();
    listing.addEventListener("click", redrawArrows);
  }
  function showFold(fold) {
    redrawArrows = () => {};
    const wanted = [finding.at[0], ...labels.map((label) => label.at[0])];
    const [listing, first] = fold.hunks.length ? diffListing(file.lines, fold.hunks, wanted) : [""];
    const command = fold.name ? `whycopy fold --only ${fold.name}` : "whycopy fold";
    view.replaceChildren(element("p", { class: "outcome" }, element("code", {}, command), ` ${fold.summary}. `, element("span", { class: "quiet" }, fold.outcome)), listing);
    if (first) reveal(first, byId("detail"), 0);
  }
  const folds = file.folds.map((fold) => [`Diff: ${fold.name || "all folds"}`, () => showFold(fold)]);
  const baseline = { true: " · in the baseline", false: " · new" }[finding.known] ?? "";
  showDetail({
    badge: `${finding.severity}[${finding.code}]`,
    tone: finding.severity,
    where: `${file.path}:${finding.at[0]}${finding.function && `, in @${finding.function}`}${baseline}`,
    headline: finding.message,
  }, folds.length ? element("div", { class: "bar choices tabs", role: "group", "aria-label": "What to show" }, choiceButtons([["Source", showSource], ...folds])) : "", view);
  showSource();
}

const planPlace = (plan, line) => `${plan.file.path}:${line}${plan.isFolded ? " after folding" : ""}, in ${plan.title}`;

function showBuffer(buffer, plan) {
  const { file } = plan;
  const lines = plan.isFolded ? (file.foldedLines ??= editedLines(file.lines, file.folds.find((fold) => !fold.name).hunks)) : file.lines;
  /** On the first word of the line that looks like the name of an operation. */
  function label(kind, line, text) {
    const { index = 0, 0: word = "" } = /\b(?:[a-z_]\w*\.[\w.]+|return\b)/.exec(lines[line - 1]) ?? {};
    const start = [...lines[line - 1].slice(0, index)].length;
    return { kind, text, at: [line, start, start + word.length] };
  }
  const made = plan.isFolded ? [] : file.findings.filter((finding) => finding.allocations && allocates(finding, buffer));
  showDetail({
    badge: "buffer", tone: "note", where: planPlace(plan, buffer.line), headline: `\`${buffer.name}\` takes ${bufferSize(buffer)}`,
  }, element("div", { id: "view" },
    sourceListing(lines, [label("allocation", buffer.line, "the buffer is made here"), label("use", buffer.last_line, "it is last used here")]),
    factList([
      ["type", [element("code", {}, buffer.type)]],
      ["size", buffer.bytes !== null && buffer.formula ? [`${grouped(buffer.bytes)} bytes, assumed for ${buffer.formula}`] : []],
      ["at the peak", buffer.help ? prose(buffer.help) : []],
      ...made.map((finding) => ["finding", [button({ click: () => go(finding.id) }, prose(finding.message))]]),
    ])));
}

/** Whether the buffer is the one that the finding is about. The operand that gets it may be on another line. */
const allocates = (finding, buffer) =>
  buffer.line === (finding.labels.find((label) => label.kind === "operand") ?? finding).at[0] || (buffer.line === finding.at[0] && buffer.op === finding.op);

function showPeak(plan) {
  const buffers = plan.buffers.filter((buffer) => buffer.at_peak).sort((one, other) => (other.bytes ?? -1) - (one.bytes ?? -1));
  const rows = buffers.slice(0, MOST_BUFFERS).map((buffer) => element("li", {},
    button({ click: () => go(buffer.address) }, element("code", {}, buffer.name)),
    element("strong", {}, bufferSize(buffer)),
    element("span", { class: "quiet" }, `lines ${buffer.line} to ${buffer.last_line}`),
    element("p", {}, prose(buffer.help))));
  const more = buffers.length - rows.length;
  showDetail({
    badge: "peak",
    tone: "warning",
    where: planPlace(plan, plan.peak_line),
    headline: `${counted(buffers.length, "buffer")} at once, with ${size(plan.peak)}; the floor is ${size(plan.floor)}`,
  }, element("ul", { id: "live" }, rows, more && element("li", { class: "quiet" }, `and ${grouped(more)} more`)));
}
