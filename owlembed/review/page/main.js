// Which row is shown, and what the keys and buttons do.

const decisions = new Decisions(() => (byId("no-storage").hidden = false));
const list = new RowList(decisions, (row) => {
  showList(false);
  show(row);
});
let current;

function announce(text, decision = "pending") {
  byId("status-line").dataset.decision = decision;
  byId("status").textContent = text;
}

/** On a narrow screen the list takes the place of the card. */
function showList(isOpen) {
  document.body.classList.toggle("listing", isOpen);
  byId("toggle-list").setAttribute("aria-expanded", String(isOpen));
  if (isOpen) list.select(current);
}

function showProgress() {
  const states = ROWS.map((row) => decisions.of(row).decision);
  const count = (decision) => states.filter((state) => state === decision).length;
  for (const part of byId("progress-bar").children) {
    part.style.width = `${(100 * count(part.dataset.decision)) / (ROWS.length || 1)}%`;
  }
  const decided = ROWS.length - count("pending");
  byId("progress").textContent = `${decided.toLocaleString("en")} of ${ROWS.length.toLocaleString("en")} decided`;
  byId("save").classList.toggle("unsaved", decisions.hasUnsaved);
  byId("undo").disabled = !decisions.history.length;
}

const pendingAlike = (row) => list.alike(row).filter((other) => decisions.isPending(other));

function show(row) {
  const hadFocus = byId("card").contains(document.activeElement);
  if (row !== current) byId("scroller").scrollTop = 0;
  current = row;
  list.select(row);
  showProgress();
  closeCorrection();
  byId("actions").hidden = !row;
  if (!row) {
    const why = ROWS.length ? "No row fits the search and the filters." : "There is nothing to review.";
    byId("card").replaceChildren(element("p", { class: "empty" }, why));
    return;
  }
  const entry = decisions.of(row);
  const pattern = { alike: list.alike(row), pending: pendingAlike(row).length, isOpen: Boolean(list.openPattern) };
  byId("card").replaceChildren(...cardContent(row, entry, pattern, { choose, decidePattern, togglePattern }));
  byId("reason").value = entry.reason;
  for (const button of byId("verdicts").querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", String(button.dataset.decision === entry.decision));
  }
  if (hadFocus) byId("scroller").focus();
}

/** A screen reader hears the new row through the list, which has the focus. */
function focusList() {
  byId(byId("list").offsetParent ? "list" : "scroller").focus({ preventScroll: true });
}

function decide(rows, decision, fields = {}) {
  decisions.decide(rows, { decision, ...fields });
  list.refresh();
  const next = list.nextPending(current);
  const what = rows.length > 1 ? counted(rows.length, "row") : plainSentence(rows[0]);
  const isLast = ROWS.every((row) => !decisions.isPending(row));
  announce(isLast ? "Every row is decided. Now save your decisions." : `${DECISION_NAMES[decision]}: ${what}`, decision);
  show(next ?? current);
}

function decideRow(decision) {
  if (decision === "correct") openCorrection();
  else decide([current], decision);
}

/** The reason that is typed serves for every row. */
function decidePattern(decision) {
  const rows = pendingAlike(current);
  const { reason } = decisions.of(current);
  if (rows.length) decide(rows, decision, reason ? { reason } : {});
}

function choose(index) {
  const alternative = current.alternatives[index];
  if (alternative) decide([current], "correct", { correction: alternative.axiom });
}

function withdraw() {
  if (decisions.isPending(current)) return;
  decisions.decide([current], { decision: "pending" });
  list.refresh();
  announce(`Withdrawn: ${plainSentence(current)}`);
  show(current);
}

/** A phone has no Delete key, so a button that is pressed again withdraws its decision. */
function toggleDecision(decision) {
  if (decision !== "correct" && decision === decisions.of(current).decision) withdraw();
  else decideRow(decision);
}

function undo() {
  const rows = decisions.undo();
  if (!rows.length) return;
  list.refresh();
  announce(`Undone: ${rows.length > 1 ? counted(rows.length, "row") : plainSentence(rows[0])}`);
  show(rows[0]);
}

function skip() {
  const next = list.nextPending(current);
  announce(next ? "" : "No other row is undecided here.");
  show(next ?? current);
}

const scrollCard = (pages) => byId("scroller").scrollBy(0, 0.8 * pages * byId("scroller").clientHeight);
const stepForward = () => show(list.around(current).after[0] ?? current);
const stepBack = () => show(list.around(current).before.at(-1) ?? current);

function applyFilters() {
  list.refresh();
  const first = list.shown.find((row) => decisions.isPending(row)) ?? list.shown[0];
  show(list.shown.includes(current) ? current : first);
}

function togglePattern() {
  list.openPattern = list.openPattern ? null : current.pattern;
  applyFilters();
}

function openCorrection() {
  const { correction } = decisions.of(current);
  const chosen = current.alternatives.find((alternative) => alternative.axiom === correction);
  byId("correcting").hidden = false;
  byId("correction").value = chosen?.manchester ?? (correction || current.manchester);
  byId("correction").setCustomValidity("");
  byId("correction").focus();
}

function closeCorrection() {
  if (byId("correcting").contains(document.activeElement)) focusList();
  byId("correcting").hidden = true;
}

function submitCorrection(event) {
  event.preventDefault();
  const correction = byId("correction").value.trim();
  if (correction && correction !== current.manchester) {
    decide([current], "correct", { correction });
  } else {
    byId("correction").setCustomValidity("Change the axiom, or cancel and accept it as it is.");
    byId("correction").reportValidity();
  }
}

function openSaving() {
  if (!decisions.toSave().length) {
    announce("There is nothing to save yet.");
    return;
  }
  byId("who").value = decisions.who;
  byId("saving").showModal();
}

function save() {
  const name = decisions.save(byId("who").value.trim());
  announce(`Saved as ${name}, among your downloads.`, "accept");
  showProgress();
}

function forget() {
  const warning = decisions.hasUnsaved ? "Some decisions are not saved in a file. " : "";
  if (!confirm(`${warning}Remove the decisions on this ontology from this browser?`)) return;
  decisions.forget();
  byId("help").close();
  applyFilters();
}

function showHelp() {
  byId("help").showModal();
  byId("close-help").focus();
}

const PAGE_KEYS = {
  "/": () => {
    showList(true);
    byId("search").select();
  },
  "?": showHelp,
  u: undo,
};
const MOVING_KEYS = {
  j: stepForward,
  k: stepBack,
  arrowdown: stepForward,
  arrowup: stepBack,
  arrowright: stepForward,
  arrowleft: stepBack,
  home: () => show(list.shown[0] ?? current),
  end: () => show(list.shown.at(-1) ?? current),
  s: skip,
  pagedown: () => scrollCard(1),
  pageup: () => scrollCard(-1),
};
const ROW_KEYS = {
  c: openCorrection,
  w: () => byId("reason").focus(),
  p: togglePattern,
  delete: withdraw,
  backspace: withdraw,
};
const DECIDING_KEYS = { a: "accept", r: "reject", x: "unwanted" };

/** A key that is held down moves on, but decides nothing. */
function actionFor(event) {
  const key = event.key.toLowerCase();
  if (!current || key in PAGE_KEYS) return PAGE_KEYS[key];
  if (key in MOVING_KEYS || event.repeat) return MOVING_KEYS[key];
  if (key in DECIDING_KEYS) return () => (event.shiftKey ? decidePattern : decideRow)(DECIDING_KEYS[key]);
  if (/^[1-9]$/.test(key)) return () => choose(Number(key) - 1);
  return ROW_KEYS[key];
}

function onKeyInField(event) {
  const isDone = event.key === "Enter" && event.target.matches("#reason, #search");
  if (event.key !== "Escape" && !isDone) return;
  event.preventDefault();
  closeCorrection();
  focusList();
}

function onKey(event) {
  if (event.isComposing || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.ctrlKey || event.metaKey) {
    if (event.key !== "s") return;
    event.preventDefault();
    openSaving();
  } else if (event.target.matches("input, select")) {
    onKeyInField(event);
  } else {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    focusList();
    action();
  }
}

const on = (id, type, listener) => byId(id).addEventListener(type, listener);
document.addEventListener("keydown", onKey);
for (const button of byId("verdicts").querySelectorAll("[data-decision]")) {
  button.addEventListener("click", () => toggleDecision(button.dataset.decision));
}
on("skip", "click", skip);
on("undo", "click", undo);
on("reason", "input", () => {
  decisions.update(current, { reason: byId("reason").value });
  showProgress();
});
on("correcting", "submit", submitCorrection);
on("correction", "input", () => byId("correction").setCustomValidity(""));
on("cancel-correction", "click", closeCorrection);
on("filters", "input", applyFilters);
on("filters", "submit", (event) => event.preventDefault());
on("clear", "click", () => {
  list.clearFilters();
  applyFilters();
});
on("toggle-list", "click", () => showList(!document.body.classList.contains("listing")));
on("open-help", "click", showHelp);
on("forget", "click", forget);
on("save", "click", openSaving);
on("saving", "submit", save);
on("cancel-save", "click", () => byId("saving").close());

function catchUp() {
  decisions.reload();
  list.refresh();
  show(current);
}

// Another tab that decides a pattern sends one event for each of its rows.
let catchingUp;
window.addEventListener("storage", () => {
  clearTimeout(catchingUp);
  catchingUp = setTimeout(catchUp, 50);
});
window.addEventListener("beforeunload", (event) => {
  if (decisions.hasUnsaved && !byId("no-storage").hidden) event.preventDefault();
});

applyFilters();
