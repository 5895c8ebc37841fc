// The reviewer's decisions: kept in the browser, undone, and written as the table that `owlembed review` reads.

const COLUMNS = ["id", "statement", "decision", "correction", "reason", "who", "when"];
const UNDECIDED = { decision: "pending", correction: "", reason: "" };

class Decisions {
  /**
   * Each decision has a storage key of its own, so that two tabs do not overwrite each other's work.
   * The keys belong to the ontology and not to the list, so that unsaved work outlives a new list.
   */
  constructor(onStorageFailure) {
    this.prefix = `owlembed:1:${DATA.ontology}:`;
    this.onStorageFailure = onStorageFailure;
    this.listed = new Set(ROWS.map((row) => row.id));
    this.entries = new Map();
    this.history = [];
    this.who = "";
    this.reload();
  }

  withStorage(use) {
    try {
      use(window.localStorage);
    } catch {
      this.onStorageFailure();
    }
  }

  reload() {
    this.withStorage((storage) => {
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.prefix));
      const entries = keys.map((key) => JSON.parse(storage.getItem(key)));
      this.entries = new Map(entries.map((entry) => [entry.id, entry]));
      this.who = storage.getItem("owlembed:who") ?? "";
    });
  }

  of(row) {
    return this.entries.get(row.id) ?? UNDECIDED;
  }

  isPending(row) {
    return this.of(row).decision === "pending";
  }

  store(entry) {
    this.entries.set(entry.id, entry);
    this.withStorage((storage) => storage.setItem(this.prefix + entry.id, JSON.stringify(entry)));
  }

  update(row, fields) {
    this.store({ ...this.of(row), ...fields, id: row.id, statement: plainSentence(row), list: DATA.list, saved: false });
  }

  /** One step to undo, however many rows it has. */
  decide(rows, fields) {
    this.history.push(rows.map((row) => [row, this.of(row)]));
    for (const row of rows) this.update(row, { correction: "", inBulk: rows.length > 1, ...fields });
  }

  /** Returns the rows of the step. An undone row stays in the table as `pending`, to overrule an earlier file. */
  undo() {
    const step = this.history.pop() ?? [];
    for (const [row, before] of step) this.update(row, { inBulk: false, ...before });
    return step.map(([row]) => row);
  }

  /** Those of this list, and those of an earlier one that are in no other file. */
  toSave() {
    const wanted = (entry) => this.listed.has(entry.id) || !entry.saved || entry.list === DATA.list;
    return [...this.entries.values()].filter(wanted).sort((a, b) => a.statement.localeCompare(b.statement));
  }

  get hasUnsaved() {
    return [...this.entries.values()].some((entry) => !entry.saved);
  }

  /** Downloads the table, and returns its name. */
  save(who) {
    const entries = this.toSave();
    const when = new Date().toISOString();
    const lines = entries.map((entry) => ({ ...entry, who, when }));
    const name = `review-${who.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").slice(0, 60)}-${DATA.list}.csv`;
    download(name, csv(lines));
    for (const entry of entries) this.store({ ...entry, list: DATA.list, saved: true });
    this.who = who;
    this.withStorage((storage) => storage.setItem("owlembed:who", who));
    return name;
  }

  forget() {
    this.withStorage((storage) => {
      for (const id of this.entries.keys()) storage.removeItem(this.prefix + id);
      storage.removeItem("owlembed:who");
    });
    this.entries.clear();
    this.history = [];
    this.who = "";
  }
}

/** A spreadsheet runs a cell that starts like a formula; an apostrophe keeps it text. */
function csvCell(text) {
  const safe = /^\s*[=+\-@]/.test(text) ? "'" + text : text;
  return `"${safe.replaceAll('"', '""')}"`;
}

/** The byte order mark tells Excel that this is UTF-8. */
function csv(lines) {
  const table = [COLUMNS, ...lines.map((line) => COLUMNS.map((column) => line[column]))];
  return "\ufeff" + table.map((cells) => cells.map(csvCell).join(",") + "\r\n").join("");
}

function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  element("a", { href: address, download: name }).click();
}
