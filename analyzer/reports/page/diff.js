// A fold as a diff. It starts at the change that concerns one finding, and marks what changed within each line.

const MOST_HUNKS = 20;
const MOST_PAIRED = 60;

const tokensOf = (text) => text.match(/[\w%#!.$-]+|\s+|./gu) ?? [];

/** For each of two lists, whether each token is outside their longest common subsequence. */
function changedTokens(one, other) {
  const longest = range(0, one.length).map(() => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      longest[i][j] = one[i] === other[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const changed = [one.map(() => true), other.map(() => true)];
  for (let [i, j] = [0, 0]; i < one.length && j < other.length;) {
    if (one[i] === other[j]) changed[0][i++] = changed[1][j++] = false;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return changed;
}

function changeMarks(tokens, changed) {
  const marks = [];
  let column = 0;
  tokens.forEach((token, position) => {
    const end = column + [...token].length;
    if (changed[position] && token.trim()) {
      if (marks.length && column - marks.at(-1).at[2] <= 1) marks.at(-1).at[2] = end;
      else marks.push({ kind: "change", at: [0, column, end] });
    }
    column = end;
  });
  return marks;
}

/** The marks of each removed and each added line. A line that nothing resembles is new as a whole, and has none. */
function pairedMarks(removed, added) {
  const [old, now] = [removed.map(tokensOf), added.map(tokensOf)];
  const marks = [removed.map(() => []), added.map(() => [])];
  const words = now.map((tokens) => new Set(tokens));
  let next = 0;
  old.forEach((tokens, position) => {
    const own = new Set(tokens);
    // The line that defines the same name is the same operation, however much else has changed.
    const name = tokens.find((token) => token.trim());
    const likeness = (at) => {
      const common = [...own].filter((token) => words[at].has(token)).length;
      return common / (own.size + words[at].size - common) + (name?.startsWith("%") && name === now[at].find((token) => token.trim()));
    };
    const scores = range(next, Math.min(next + MOST_PAIRED, now.length - 1)).map(likeness);
    const best = Math.max(...scores);
    if (best > 0.6) {
      next += scores.indexOf(best);
      const changed = changedTokens(tokens, now[next]);
      [marks[0][position], marks[1][next]] = [changeMarks(tokens, changed[0]), changeMarks(now[next], changed[1])];
      next += 1;
    }
  });
  return marks;
}

/** The listing, and its first row that concerns one of the lines `wanted`, of which the first matters most. */
function diffListing(lines, hunks, wanted) {
  const width = rowWidth();
  const row = (kind, sign, text, number) => lineRow(kind, number, element("span", { class: "sign" }, sign), text);
  const kept = (number) => row("", "", lines[number - 1], number);
  const endOf = (position) => (position < 0 ? 0 : hunks[position][0] + hunks[position][1] - 1);
  function hunkRows(position) {
    const [line, count, added] = hunks[position];
    const removed = lines.slice(line - 1, line - 1 + count);
    const [oldMarks, newMarks] = pairedMarks(removed, added);
    const [before, after] = [endOf(position - 1) + 1, endOf(position) + 1];
    const following = hunks[position + 1]?.[0] ?? lines.length + 1;
    const changed = (kind, marks) => (marks.length ? `${kind} lit` : kind);
    // Each hunk has the first unchanged line after it, and all others before it.
    const first = position ? before + 1 : before;
    return [
      ...hiddenLines(first, line - 2, kept), ...range(Math.max(first, line - 1), line - 1).map(kept),
      ...removed.map((text, at) => row(changed("removed", oldMarks[at]), "−", markedText(text, oldMarks[at], width), line + at)),
      ...added.map((text, at) => row(changed("added", newMarks[at]), "+", markedText(text, newMarks[at], width))),
      ...range(after, Math.min(after, following - 1)).map(kept),
      ...(position === hunks.length - 1 ? hiddenLines(after + 1, lines.length, kept) : []),
    ];
  }
  const earlier = (end) => (end <= 0 ? [] : [gap(`show ${counted(end, "earlier change")}`, () =>
    [...earlier(end - MOST_HUNKS), ...range(Math.max(end - MOST_HUNKS, 0), end - 1).flatMap(hunkRows)])]);
  const from = (first) => [
    ...range(first, Math.min(first + MOST_HUNKS, hunks.length) - 1).flatMap(hunkRows),
    ...(first + MOST_HUNKS < hunks.length ? [gap(`show ${counted(hunks.length - first - MOST_HUNKS, "later change")}`, () => from(first + MOST_HUNKS))] : []),
  ];
  const distance = ([first, count], line) => Math.max(first - line, line - (first + count - 1), 0);
  const line = wanted.find((each) => hunks.some((hunk) => !distance(hunk, each))) ?? wanted[0];
  const start = hunks.reduce((best, hunk, position) => (distance(hunk, line) < distance(hunks[best], line) ? position : best), 0);
  const listing = element("div", { class: "listing diff" }, earlier(start), from(start));
  return [listing, listing.querySelector(`.removed[data-line="${line}"]`) ?? listing.querySelector(".removed, .added")];
}

/** The text after the hunks. */
function editedLines(lines, hunks) {
  let done = 0;
  const parts = hunks.map(([line, count, added]) => {
    const part = [...lines.slice(done, line - 1), ...added];
    done = line - 1 + count;
    return part;
  });
  return [...parts.flat(), ...lines.slice(done)];
}
