// One finding in full: its story, and under it the source or one of the file's folds.

let redrawArrows = () => {};

function showDetail(finding, choose) {
  redrawArrows = () => {};
  if (!finding) {
    byId("detail").replaceChildren(element("p", { class: "quiet" }, "There is no finding to show."));
    return;
  }
  const { file } = finding;
  const view = element("div", { id: "view" });
  function showSource() {
    const [listing, redraw] = sourceListing(file, finding, choose);
    view.replaceChildren(listing);
    (redrawArrows = redraw)();
  }
  function showFold(fold) {
    redrawArrows = () => {};
    view.replaceChildren(
      element("p", { class: "outcome" }, `whycopy fold --only ${fold.name}: ${fold.summary}\n${fold.outcome}`),
      fold.hunks.length ? diffListing(file, fold) : "");
  }
  const tabs = choiceButtons([["Source", showSource], ...file.folds.map((fold) => [`Diff: ${fold.name}`, () => showFold(fold)])]);
  function goTo(line) {
    if (!view.querySelector(".lit")) tabs[0].click();
    view.querySelector(`[data-line="${line}"]`).scrollIntoView({ block: "center" });
  }
  byId("detail").replaceChildren(
    story(finding, goTo),
    element("div", { class: "bar choices", role: "group", "aria-label": "What to show" }, tabs),
    view);
  byId("detail").scrollTop = 0;
  showSource();
}

function story(finding, goTo) {
  const path = (steps) => steps.flatMap((step, position) => [
    position && (step.via === "..." ? " … " : step.back ? " ← " : " → "),
    button({ click: () => goTo(step.at[0]) }, element("code", {}, step.name)),
    element("span", { class: "quiet" }, ` (${["", "..."].includes(step.via) ? "" : `${step.via}, `}line ${step.at[0]})`),
  ]);
  const facts = [
    ["alias path", path(finding.alias), "alias"],
    ["control flow", path(finding.control), "control"],
    ...finding.remarks.map(([name, text]) => [name, prose(text)]),
  ].filter(([, content]) => content.length);
  const where = `${finding.path}:${finding.at[0]}${finding.function && `, in @${finding.function}`}`;
  const baseline = { true: " · in the baseline", false: " · new" }[finding.known] ?? "";
  return element("div", { id: "story" },
    element("span", { class: `badge ${finding.severity}` }, `${finding.severity}[${finding.code}]`),
    element("span", { class: "quiet" }, ` ${where}${baseline}`),
    element("h2", {}, prose(finding.message)),
    element("dl", {}, facts.flatMap(([name, content, kind]) => [element("dt", { class: kind }, name), element("dd", {}, content)])));
}
