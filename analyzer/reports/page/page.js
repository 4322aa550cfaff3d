// Puts the parts together. The address names what is picked, so that it can be passed on and Back returns to it.

const { overview, files } = JSON.parse(byId("data").textContent);
const CLOSED = "closed";
const THEME = "whycopy-theme";

/** The end of each path, as far as it takes to tell the file from all others. */
function nameFiles() {
  const endings = (file) => file.path.split("/").map((_, at, parts) => parts.slice(-1 - at).join("/"));
  const uses = Map.groupBy(files.flatMap(endings), (ending) => ending);
  for (const file of files) file.name = endings(file).find((ending) => uses.get(ending).length === 1) ?? file.path;
  const brief = (file) => file.name.replace(/\/.*\//, "/…/");
  for (const alike of Map.groupBy(files, brief).values()) if (alike.length === 1) alike[0].name = brief(alike[0]);
}

nameFiles();
const findings = files.flatMap((file) => file.findings.map((finding) => Object.assign(finding, { file, cause: file.causes[finding.cause] })));
const plans = files.flatMap((file) => file.plans.map((plan) => Object.assign(plan, { file })));
/** What each address shows. */
const pages = new Map();
findings.forEach((finding, id) => {
  const { file, at, code, op, message, fold, cause } = finding;
  finding.id = id;
  finding.words = `${file.path}:${at[0]} @${finding.function} ${code} ${op} ${message} ${fold} ${cause?.name ?? ""}`.toLowerCase();
  pages.set(`${id}`, { finding });
});
plans.forEach((written, id) => {
  written.id = id;
  for (const plan of [written, written.folded].filter(Boolean)) {
    Object.assign(plan, { file: written.file, isFolded: plan !== written, address: plan === written ? `${id}` : `${id}-folded` });
    if (plan.peak) pages.set(`peak-${plan.address}`, { written, plan });
    plan.buffers.forEach((buffer, number) => pages.set(buffer.address = `buffer-${plan.address}-${number}`, { written, plan, buffer }));
  }
});

function showProblems() {
  const failed = files.filter((file) => file.problems.length);
  byId("problems").hidden = !failed.length;
  byId("problems").firstChild.textContent = `${counted(failed.length, "file")} could not be analyzed in full`;
  filled(byId("problems").lastChild, {}, failed.flatMap((file) => file.problems.map((problem) => {
    const [headline, ...source] = problem.split("\n");
    return element("pre", {}, element("b", {}, headline), source.map((line) => `\n${line}`));
  })));
  if (failed.length && !findings.length && !plans.length) document.querySelector("main").hidden = true;
}

/** A browser may refuse a page its storage. The theme then lasts until the page is closed. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function setUpTheme() {
  const toggle = byId("theme");
  function set(theme) {
    if (theme) document.documentElement.dataset.theme = theme;
    toggle.setAttribute("aria-pressed", theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  }
  set(withStorage((storage) => storage.getItem(THEME)));
  toggle.addEventListener("click", () => {
    const theme = toggle.getAttribute("aria-pressed") === "true" ? "light" : "dark";
    set(theme);
    withStorage((storage) => storage.setItem(THEME, theme));
  });
}

const address = () => location.hash.slice(1);
const isNarrow = () => getComputedStyle(document.querySelector("main")).display !== "grid";

/** A run of steps with the arrow keys is one entry of the history. In a narrow window they stay in the table. */
function go(to, { replace = false, byKey = false } = {}) {
  const stays = replace || `${to}` === address() || (byKey && history.state?.byKey);
  history[stays ? "replaceState" : "pushState"]({ byKey }, "", `#${to}`);
  showAddress({ bringIntoView: !replace && !byKey });
}

function showAddress({ bringIntoView }) {
  const { finding, written, plan, buffer } = pages.get(address()) ?? {};
  if (finding && !table.shown.includes(finding)) {
    filters.clear();
    showFiltered();
  }
  table.mark(finding);
  const around = finding?.file.plans.findLast((each) => each.name === finding.function && each.line <= finding.at[0]);
  timeline.show(written ?? around);
  timeline.mark(finding?.allocations ? (around?.buffers ?? []).filter((each) => allocates(finding, each)).map((each) => each.address) : [address()]);
  if (finding) showFinding(finding);
  else if (plan) (buffer ? showBuffer(buffer, plan) : showPeak(plan));
  else if (["", CLOSED].includes(address())) {
    showRemark(table.shown.length || plans.length ? "Pick a finding, a buffer or the peak to see it here." : "There is nothing to show.");
    return;
  } else showRemark(`This report has no finding #${address()}. The link may be for another report.`, "missing");
  if (bringIntoView && isNarrow()) byId("detail").scrollIntoView({ block: "start" });
}

function closeDetail() {
  const fromTimeline = pages.get(address())?.plan && byId("timelines").querySelector('[aria-pressed="true"]');
  go(CLOSED);
  if (fromTimeline) fromTimeline.focus();
  else table.focus();
}

function showFiltered() {
  const shown = filters.apply(findings);
  table.show(shown);
  chart.show(shown);
  showTotals(shown, filters.keepWholeFiles ? (filters.file ? [filters.file] : files) : undefined);
}

function onKey(event) {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target.matches("select")) return;
  const [inSearch, inTable] = [target === byId("search"), byId("rows").contains(target)];
  const rows = inSearch ? { ArrowDown: 0, Enter: 0 }
    : { ArrowDown: 1, ArrowUp: -1, ...(inTable && { PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity, Enter: 0 }) };
  if (key === "/" && !inSearch) byId("search").focus();
  else if (key === "Escape" && inSearch) table.focus();
  else if (key === "Escape") closeDetail();
  // In a narrow window the page itself scrolls, and needs the arrow keys for that.
  else if (key in rows && table.shown.length && (inTable || inSearch || !isNarrow())) {
    const opens = inTable && key === "Enter";
    go(table.neighbour(rows[key]).id, { byKey: !opens });
    if (opens) byId("detail").focus({ preventScroll: true });
    else table.focus();
  } else return;
  event.preventDefault();
}

const table = new FindingTable((finding) => {
  go(finding.id);
  table.focus({ preventScroll: true });
}, findings.length ? "No finding matches." : "There are no findings.");
const filters = new Filters(findings, () => {
  showFiltered();
  const { finding } = pages.get(address()) ?? {};
  go(table.shown.includes(finding) ? finding.id : table.shown[0]?.id ?? CLOSED, { replace: true });
});
const chart = new Chart(filters, overview.codes);
const timeline = new Timeline(plans, go);

byId("subtitle").textContent = overview.subtitle;
setUpTheme();
showProblems();
showFiltered();
if (address() || !findings.length) showAddress({ bringIntoView: true });
else go((table.shown.find((finding) => finding.severity === "error") ?? table.shown[0]).id, { replace: true });

addEventListener("hashchange", () => showAddress({ bringIntoView: true }));
addEventListener("keydown", onKey);
new ResizeObserver(() => redrawArrows()).observe(byId("detail"));
