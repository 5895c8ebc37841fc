// The list of rows: search, filters, and patterns folded into one row.

const FEWEST_FOLDED = 4;
const FACETS = ["kind", "tier", "branch"];

function groupBy(rows, field) {
  const groups = new Map();
  for (const row of rows.filter((row) => row[field])) {
    if (!groups.has(row[field])) groups.set(row[field], []);
    groups.get(row[field]).push(row);
  }
  return groups;
}

/** Without case and accents. */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function searchText(row) {
  const terms = row.terms.map((number) => TERMS[number]);
  const aboutTerms = terms.flatMap((term) => [term.curie, definitionOf(term), ...term.synonyms]);
  return folded([row.id, plainSentence(row), ...aboutTerms, ...row.supporting, ...row.opposing].join("\n"));
}

class RowList {
  constructor(decisions, onChoose) {
    this.decisions = decisions;
    this.patterns = groupBy(ROWS, "pattern");
    this.openPattern = null;
    this.searchTexts = null;
    /** The rows that pass the filters; and those of them that are not folded away. */
    this.matching = new Set(ROWS);
    this.shown = ROWS;
    this.selected = null;
    this.items = new Map(ROWS.map((row, index) => [row, this.item(row, index + 1, onChoose)]));
    for (const item of this.items.values()) byId("list").append(item);
    this.fillFilters();
  }

  /** Ranks start again for each new term, so the list counts for itself. */
  item(row, number, onChoose) {
    const size = this.patterns.get(row.pattern)?.length ?? 0;
    const tags = [row.tier, row.kind, size > 1 && `pattern of ${size.toLocaleString("en")}`];
    return element(
      "div",
      { id: row.id, role: "option", "aria-selected": "false", click: () => onChoose(row) },
      element("span", { class: "dot", "aria-hidden": "true" }, String(number)),
      element(
        "span",
        { class: "summary" },
        sentenceWith(row, (term) => element("b", {}, term.label)),
        element("small", {}, element("span", { class: "state" }), tags.filter(Boolean).join(" · ")),
      ),
    );
  }

  fillFilters() {
    for (const [value, name] of Object.entries(DECISION_NAMES)) byId("state").append(new Option(name, value));
    for (const facet of FACETS) {
      const groups = [...groupBy(ROWS, facet)].sort(([a], [b]) => a.localeCompare(b));
      for (const [value, rows] of groups) byId(facet).append(new Option(`${value} (${rows.length})`, value));
      byId(facet).hidden = groups.length < 2;
    }
  }

  clearFilters() {
    byId("filters").reset();
    this.openPattern = null;
  }

  /** The rows of this row's pattern that pass the filters. */
  alike(row) {
    return (this.patterns.get(row.pattern) ?? []).filter((other) => this.matching.has(other));
  }

  filtered() {
    const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
    if (words.length) this.searchTexts ??= new Map(ROWS.map((row) => [row, searchText(row)]));
    const state = byId("state").value;
    const facets = FACETS.map((facet) => [facet, byId(facet).value]).filter(([, value]) => value);
    return ROWS.filter(
      (row) =>
        (!this.openPattern || row.pattern === this.openPattern) &&
        (!state || this.decisions.of(row).decision === state) &&
        facets.every(([facet, value]) => row[facet] === value) &&
        words.every((word) => this.searchTexts.get(row).includes(word)),
    );
  }

  /** Of a large pattern there stay its first row, its first undecided one, and those decided one by one. */
  withPatternsFolded(rows) {
    const hidden = new Set();
    for (const members of groupBy(rows, "pattern").values()) {
      if (members.length < FEWEST_FOLDED) continue;
      const next = members.find((row) => this.decisions.isPending(row));
      for (const row of members.slice(1)) {
        if (row !== next && (this.decisions.isPending(row) || this.decisions.of(row).inBulk)) hidden.add(row);
      }
    }
    return rows.filter((row) => !hidden.has(row));
  }

  /** Touches only the items that have changed. */
  refresh() {
    const rows = this.filtered();
    const unfolded = this.openPattern || byId("search").value.trim();
    this.matching = new Set(rows);
    this.shown = unfolded ? rows : this.withPatternsFolded(rows);
    const shown = new Set(this.shown);
    for (const [row, item] of this.items) {
      const { decision } = this.decisions.of(row);
      if (item.hidden === shown.has(row)) item.hidden = !shown.has(row);
      if (item.dataset.decision !== decision) {
        item.dataset.decision = decision;
        item.querySelector(".state").textContent = decision === "pending" ? "" : `${DECISION_NAMES[decision]} · `;
      }
    }
    this.showCount(rows.length);
  }

  showCount(matching) {
    const isFiltered = Boolean(this.openPattern) || matching < ROWS.length;
    let text = (isFiltered ? `${matching.toLocaleString("en")} of ` : "") + counted(ROWS.length, "row");
    if (this.openPattern) text += ", of one pattern";
    if (this.shown.length < matching) text += `, ${(matching - this.shown.length).toLocaleString("en")} folded into patterns`;
    if (byId("count").textContent !== text) byId("count").textContent = text;
    byId("clear").hidden = !isFiltered;
  }

  select(row) {
    this.selected?.setAttribute("aria-selected", "false");
    this.selected = this.items.get(row);
    this.selected?.setAttribute("aria-selected", "true");
    this.selected?.scrollIntoView({ block: "nearest" });
    byId("list").setAttribute("aria-activedescendant", this.selected?.id ?? "");
  }

  /** The shown rows on each side of a row, which itself need not be shown. */
  around(row) {
    const shown = new Set(this.shown);
    const place = ROWS.indexOf(row);
    const keep = (rows) => rows.filter((other) => shown.has(other));
    return { before: keep(ROWS.slice(0, Math.max(place, 0))), after: keep(ROWS.slice(place + 1)) };
  }

  /** After the last row it starts again from the first. */
  nextPending(row) {
    const { before, after } = this.around(row);
    return [...after, ...before].find((other) => this.decisions.isPending(other));
  }
}
