// Which findings are shown. Every filter that is set must hold.

const SEVERITIES = ["error", "warning", "note"];

class Filters {
  /** By the field of a finding: the value that it must have, and how to say that. */
  #picked = new Map();
  #onChange;

  constructor(findings, onChange) {
    this.#onChange = onChange;
    const present = (field) => [...new Set(findings.map((finding) => finding[field]))];
    byId("code").append(...present("code").sort().map((code) => element("option", {}, code)));
    byId("severity").append(...SEVERITIES.filter((each) => present("severity").includes(each)).map((each) => element("option", {}, each)));
    byId("news").hidden = !findings.some((finding) => finding.known !== null);
    for (const id of ["search", "severity", "code", "only-new"]) byId(id).addEventListener("input", onChange);
  }

  /** A second pick of the same value lifts it. */
  pick(field, value, title) {
    const lifts = this.has(field, value);
    if (field === "code") byId("code").value = lifts ? "" : value;
    else if (lifts) this.#picked.delete(field);
    else this.#picked.set(field, { value, title });
    this.#showChips();
    this.#onChange();
  }

  has(field, value) {
    return (field === "code" ? byId("code").value : this.#picked.get(field)?.value) === value;
  }

  clear() {
    this.#picked.clear();
    for (const id of ["search", "severity", "code"]) byId(id).value = "";
    byId("only-new").checked = false;
    this.#showChips();
  }

  get file() {
    return this.#picked.get("file")?.value;
  }

  /** Whether they leave out only whole files, if anything. */
  get keepWholeFiles() {
    const others = [byId("search").value.trim(), byId("severity").value, byId("code").value, byId("only-new").checked];
    return !others.some(Boolean) && this.#picked.size === (this.file ? 1 : 0);
  }

  apply(findings) {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const wanted = [...this.#picked].map(([field, { value }]) => [field, value]);
    for (const field of ["severity", "code"]) if (byId(field).value) wanted.push([field, byId(field).value]);
    const onlyNew = byId("only-new").checked;
    return findings.filter((finding) => wanted.every(([field, value]) => finding[field] === value)
      && !(onlyNew && finding.known) && words.every((word) => finding.words.includes(word)));
  }

  #showChips() {
    byId("chips").replaceChildren(...[...this.#picked].map(([field, { value, title }]) =>
      button({
        "aria-label": `Stop showing only ${title}`,
        click: () => {
          this.pick(field, value);
          byId("search").focus();
        },
      }, `✕ ${title}`)));
  }
}
