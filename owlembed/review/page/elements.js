// The page's data, and the one way in which elements are made: text is only ever added as text.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
const ROWS = DATA.rows;
const TERMS = DATA.terms;

const DECISION_NAMES = {
  pending: "Undecided",
  accept: "Accepted",
  reject: "Rejected",
  correct: "Corrected",
  unwanted: "Unwanted",
};

/** Attributes and children that are false, null or empty are left out. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value) made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const keyHint = (key) => element("kbd", { "aria-hidden": "true" }, key);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A sentence is a list of texts and of numbers of terms. */
const sentenceWith = (row, show) => row.sentence.map((part) => (typeof part === "number" ? show(TERMS[part]) : part));
const plainSentence = (row) => sentenceWith(row, (term) => term.label).join("");
const definitionOf = (term) => term.passages.map(([text]) => text).join("");
