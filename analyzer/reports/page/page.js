// Puts the parts together. The address ends in the number of the chosen finding, so that it can be passed on.

const { overview, files } = JSON.parse(byId("data").textContent);
const findings = files.flatMap((file) => file.findings.map((finding) => Object.assign(finding, { file, path: file.path })));
findings.forEach((finding, id) => {
  finding.id = id;
  const { path, at, code, op, message, fold } = finding;
  finding.words = `${path}:${at[0]} @${finding.function} ${code} ${op} ${message} ${fold}`.toLowerCase();
});

function sharedFolder() {
  let folder = files[0]?.path.replace(/[^/]*$/, "") ?? "";
  for (const { path } of files) while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

function showProblems() {
  const failed = files.filter((file) => file.status !== "ok");
  byId("problems").hidden = !failed.length;
  byId("problems").firstChild.textContent = `${counted(failed.length, "file")} could not be analyzed in full`;
  filled(byId("problems").lastChild, {},
    failed.flatMap((file) => file.problems.map((problem) => element("li", {}, `${file.path}:${problem}`))));
}

function setUpTheme() {
  const toggle = byId("theme");
  toggle.setAttribute("aria-pressed", matchMedia("(prefers-color-scheme: dark)").matches);
  toggle.addEventListener("click", () => {
    const dark = toggle.getAttribute("aria-pressed") !== "true";
    toggle.setAttribute("aria-pressed", dark);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  });
}

function chooseFromSource(finding) {
  table.choose(finding);
  byId("detail").focus({ preventScroll: true });
}

const inAddress = () => findings[/^#(\d+)$/.exec(location.hash)?.[1]];
const table = new FindingTable(findings, (finding) => {
  showDetail(finding, chooseFromSource);
  if (finding) history.replaceState(null, "", `#${finding.id}`);
});
const folder = sharedFolder();

byId("subtitle").textContent = overview.subtitle;
setUpTheme();
showTotals(overview.total, findings);
showChart(overview, (path) => path.slice(folder.length), (field, name) => table.narrow(field, name));
showProblems();
table.update(inAddress());

addEventListener("hashchange", () => inAddress() && table.choose(inAddress()));
new ResizeObserver(() => redrawArrows()).observe(byId("detail"));
addEventListener("keydown", (event) => {
  const inSearch = event.target === byId("search");
  if (event.key === "/" && !inSearch) byId("search").focus();
  else if (inSearch ? ["ArrowDown", "Enter"].includes(event.key) : event.key === "Escape") {
    byId("rows").querySelector('[tabindex="0"]')?.focus();
  } else return;
  event.preventDefault();
});
