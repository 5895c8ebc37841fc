// Lays out one row's briefing. Every word about the ontology comes from the data as it is.

const MOST_EXAMPLES = 3;
const MOST_KEPT_EDGES = 5;
const FATE_NAMES = { proposed: "proposed", removed: "removed", redundant: "no longer needed", defining: "defines it" };

function termLink(term) {
  if (!term.link) return element("span", { class: "term" }, term.label);
  return element("a", { class: "term", href: term.link, target: "_blank", rel: "noopener noreferrer" }, term.label);
}

const section = (kind, title, ...content) => element("section", { class: kind }, element("h3", {}, title), content);
const tag = (text, kind = "") => text && element("span", { class: `tag ${kind}` }, text);

function definition(term) {
  if (!term.passages.length) return element("p", { class: "absent" }, "No text definition.");
  const passage = ([text, mark]) => (mark ? element("mark", { class: mark, title: `Speaks ${mark} the change` }, text) : text);
  return element("p", { class: "definition" }, term.passages.map(passage));
}

/** The drawing already has the parents of the row's subject. */
function termCard(term, isDrawn) {
  const facts = [
    ["Synonyms", term.synonyms],
    ["Parents", isDrawn ? [] : term.parents],
    ["Also", isDrawn ? [] : term.relations],
  ].filter(([, values]) => values.length);
  return element(
    "div",
    { class: "term-card" },
    element(
      "h3",
      {},
      termLink(term),
      element("span", { class: "curie" }, term.curie),
      term.isNew && tag("new", "new"),
      term.isObsolete && tag("obsolete", "warning"),
    ),
    definition(term),
    facts.length && element("dl", {}, facts.map(([name, values]) => [element("dt", {}, name), element("dd", {}, values.join("; "))])),
  );
}

function edgeItem([relation, target, fate, above]) {
  return element(
    "li",
    { class: fate },
    element("span", { class: "relation" }, relation),
    element(
      "span",
      { class: "end" },
      element("span", { class: "node" }, target),
      FATE_NAMES[fate] && element("span", { class: "fate" }, FATE_NAMES[fate]),
      above.length && element("span", { class: "above" }, `under ${above.join("; ")}`),
    ),
  );
}

function drawing(row) {
  const kept = row.edges.filter(([, , fate]) => fate === "kept");
  const changed = row.edges.filter((edge) => !kept.includes(edge));
  const more = kept.slice(MOST_KEPT_EDGES).map(([relation, target]) => `${relation} ${target}`);
  return section(
    "drawing",
    "In the hierarchy",
    element("ul", {}, [...kept.slice(0, MOST_KEPT_EDGES), ...changed].map(edgeItem)),
    element("span", { class: "node subject" }, TERMS[row.terms[0]].label),
    more.length && element("details", {}, element("summary", {}, `${more.length} more stated`), more.join("; ")),
  );
}

function evidence(row) {
  const part = (kind, title, texts) =>
    texts.length && section(kind, title, element("ul", {}, texts.map((text) => element("li", {}, text))));
  return element(
    "div",
    { class: "evidence" },
    part("for", "Evidence for", row.supporting),
    part("against", "Evidence against", row.opposing),
    part("effects", "What else it does", row.consequences),
  );
}

function alternatives(row, entry, actions) {
  const choice = (alternative, index) =>
    element(
      "button",
      {
        type: "button",
        "aria-pressed": String(entry.correction === alternative.axiom),
        click: () => actions.choose(index),
      },
      index < 9 && keyHint(String(index + 1)),
      element(
        "span",
        {},
        alternative.sentence,
        alternative.terms.map((number) => element("small", {}, definitionOf(TERMS[number]))),
      ),
    );
  return section("alternatives", "Or choose instead", row.alternatives.map(choice));
}

function patternPanel(row, { alike, pending, isOpen }, actions) {
  const others = alike.filter((other) => other !== row);
  const forAll = (decision, verb) =>
    element(
      "button",
      { type: "button", "data-decision": decision, click: () => actions.decidePattern(decision) },
      `${verb} ${pending.toLocaleString("en")}`,
    );
  return section(
    "pattern",
    `${counted(others.length, "other row")} of this pattern`,
    element("ul", {}, others.slice(0, MOST_EXAMPLES).map((other) => element("li", {}, plainSentence(other)))),
    element(
      "div",
      { class: "line" },
      element("button", { type: "button", click: actions.togglePattern }, isOpen ? "Back to all rows" : "Open the pattern", keyHint("P")),
      pending && [forAll("accept", "Accept all"), forAll("reject", "Reject all"), forAll("unwanted", "Unwanted: all")],
    ),
  );
}

function cardContent(row, entry, pattern, actions) {
  const chosen = row.alternatives.find((alternative) => alternative.axiom === entry.correction);
  return [
    element(
      "p",
      { class: "tags" },
      entry.decision !== "pending" && element("span", { class: "tag decided", "data-decision": entry.decision }, DECISION_NAMES[entry.decision]),
      tag(row.tier, row.tier),
      tag(row.kind),
      element("span", {}, [`Rank ${row.rank}`, `score ${row.score.toFixed(2)}`, row.branch && `in ${row.branch}`].filter(Boolean).join(" · ")),
    ),
    element("h2", {}, sentenceWith(row, termLink)),
    element("p", { class: "axiom" }, element("code", {}, row.text)),
    entry.correction && element("p", { class: "yours" }, element("b", {}, "Yours: "), chosen?.sentence ?? entry.correction),
    element("div", { class: "terms" }, row.terms.map((number, index) => termCard(TERMS[number], index === 0 && row.edges.length))),
    row.duplicates.length && section("duplicates", "It may exist already", element("div", { class: "terms" }, row.duplicates.map((number) => termCard(TERMS[number])))),
    element("div", { class: "columns" }, evidence(row), row.edges.length && drawing(row)),
    row.alternatives.length && alternatives(row, entry, actions),
    pattern.alike.some((other) => other !== row) && patternPanel(row, pattern, actions),
  ].filter(Boolean);
}
