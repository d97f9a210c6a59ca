// Where the reviewer is: which page, which entry and which flag, and how they move on.

import { fill, h, reveal } from "../core/dom.js";
import { count, joined } from "../core/format.js";
import { ignoreProblem } from "../core/problem.js";
import { compareWords } from "../parts/comparison.js";
import { Viewer } from "../parts/viewer.js";
import { Checker } from "./checker.js";
import { LineList, boxesOf } from "./page-text.js";
import { addedEntry, stopsOf } from "./reading.js";

/** @import { Entry, Reading, Sheet, Stop } from "./reading.js" */

export class Walk {
  /** @type {Entry | null} */
  #entry = null;
  /** @type {Stop | null} */
  #stop = null;
  /** The place among the stops to go on from. It is kept while a line without a flag is edited. */
  #at = 0;
  #isLoading = false;
  #list = new LineList();

  /**
   * @param {Templates["desk"]} view
   * @param {Reading} reading
   * @param {import("./draft.js").Draft} draft
   */
  constructor(view, reading, draft) {
    this.view = view;
    this.reading = reading;
    this.draft = draft;
    this.sheet = reading.sheets[0];
    this.viewer = new Viewer(reading.sheets, {
      onPage: (index) => this.turnTo(index),
      onDraw: (box) => this.add(box),
      onTurn: () => this.checker.drawCrop(),
    });
    this.checker = new Checker(view, draft, this.viewer, {
      onChange: () => this.draw(),
      onAccept: () => this.accept(),
    });
    fill(view.scan, this.viewer.root);
    view.accept.onclick = () => this.accept();
    view.previous.onclick = () => this.back();
    view.addLine.onclick = () => this.add(null);
    view.compare.onclick = () => {
      view.compare.ariaPressed = String(view.compare.ariaPressed !== "true");
      this.draw();
    };
  }

  get unchecked() {
    return this.reading.stops.filter((stop) => !this.draft.checked[stop.key]);
  }

  #next(from = this.#at) {
    const { stops } = this.reading;
    return [...stops.slice(from), ...stops.slice(0, from)].find((stop) => !this.draft.checked[stop.key]);
  }

  /** Opens the next flag that is not checked yet. */
  advance() {
    const stop = this.#next();
    if (stop) return this.open(stop.entry, stop);
    this.#at = this.reading.stops.length;
    this.#rest(this.sheet);
  }

  /** Loads the first page that `advance` will show, with its image decoded. */
  async preload() {
    const sheet = this.reading.sheets[this.#next()?.entry.sheet ?? 0];
    const [image] = await Promise.all([
      sheet.imageUrl && this.viewer.load(sheet.imageUrl),
      this.reading.complete(sheet),
    ]);
    if (image) await image.decode().catch(() => {});
  }

  accept() {
    if (this.view.accept.disabled) return;
    if (this.#stop) this.draft.check(this.#stop.key);
    this.advance();
  }

  /** Shows the draft as another tab has left it. */
  sync() {
    this.checker.sync();
    this.draw();
  }

  back() {
    const stop = this.reading.stops[this.#at - (this.#entry && !this.#stop && this.#next() ? 0 : 1)];
    if (stop) this.open(stop.entry, stop);
  }

  /**
   * Without a stop, takes the entry's first unchecked flag, if it has one.
   * @param {Entry} entry
   * @param {Stop} [stop]
   */
  open = (entry, stop = stopsOf(entry).find(({ key }) => !this.draft.checked[key])) => {
    const { view, reading } = this;
    [this.#entry, this.#stop] = [entry, stop ?? null];
    if (stop) this.#at = reading.stops.findIndex(({ key }) => key === stop.key);
    [view.editing.hidden, view.finished.hidden] = [false, true];
    this.#show(reading.sheets[entry.sheet]);
    this.checker.open(entry, this.#stop, stop ? `Flag ${this.#at + 1} of ${reading.stops.length}` : "");
    // On a phone the checker lies above the page and its lines, out of view.
    view.checker.scrollIntoView({ block: "nearest" });
  };

  /** @param {Box | null} box */
  add(box) {
    this.open(addedEntry(this.sheet, box));
  }

  /**
   * To the next or the previous line of the page.
   * @param {number} by
   */
  step(by) {
    const entries = this.#entries();
    const entry = entries[entries.findIndex(({ key }) => key === this.#entry?.key) + by];
    if (entry) this.open(entry);
  }

  /** @param {number} index */
  turnTo(index) {
    const sheet = this.reading.sheets[index];
    if (!sheet) return;
    const stop = this.unchecked.find(({ entry }) => entry.sheet === index);
    if (stop) this.open(stop.entry, stop);
    else this.#rest(sheet);
  }

  /**
   * Outlines a box in place of the lines and flags, until the next step. The focus stays where it is.
   * @param {Sheet} sheet
   * @param {Box | null | undefined} box
   */
  outline(sheet, box) {
    if (sheet !== this.sheet) this.#rest(sheet, false);
    this.viewer.outline([{ box, kind: "field.current" }]);
  }

  /**
   * Shows a page with nothing open for editing.
   * @param {Sheet} sheet
   */
  #rest(sheet, takesFocus = true) {
    const { view, reading } = this;
    const left = this.unchecked.length;
    this.#entry = this.#stop = null;
    this.checker.close();
    [view.editing.hidden, view.finished.hidden] = [true, false];
    view.verdict.textContent = left
      ? "Nothing to check on this page"
      : reading.stops.length
        ? "Every flag is checked"
        : "Nothing is flagged";
    view.verdict.hidden = !reading.stops.length && reading.path.endsWith("/pages");
    view.resume.hidden = !left;
    view.resume.onclick = () => this.advance();
    this.#show(sheet);
    if (takesFocus) view.checker.focus({ preventScroll: true });
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    const { viewer, reading } = this;
    if (sheet.index !== viewer.index) {
      this.sheet = sheet;
      this.view.lines.scrollTop = 0;
      this.#isLoading = true;
      viewer.show(sheet.index, sheet).then(() => {
        if (sheet !== this.sheet) return;
        this.#isLoading = this.view.accept.disabled = false;
        this.checker.drawCrop();
        this.#prefetch();
      });
    }
    if (!sheet.whole) reading.complete(sheet).then(() => sheet === this.sheet && this.draw());
    this.draw();
  }

  #prefetch() {
    const { reading } = this;
    const stop = this.unchecked.find(({ entry }) => entry.sheet !== this.sheet.index);
    const sheet = reading.sheets[stop?.entry.sheet ?? this.sheet.index + 1];
    if (!sheet) return;
    if (sheet.imageUrl) this.viewer.load(sheet.imageUrl);
    reading.complete(sheet).catch(ignoreProblem);
  }

  #entries() {
    const entries = this.reading.entries(this.sheet, this.draft);
    const current = this.#entry;
    return !current || entries.some(({ key }) => key === current.key) ? entries : [...entries, current];
  }

  draw() {
    const { view, sheet, draft } = this;
    const entries = this.#entries();
    const total = this.reading.stops.length;
    const done = total - this.unchecked.length;
    const edits = Object.keys(draft.edits).length;
    view.tally.textContent =
      joined(total && `${done} of ${total} checked`, edits && count(edits, "edit")) || "No edits";
    Object.assign(view.progress, { max: total || 1, value: total ? done : 1 });
    view.progress.hidden = view.previous.hidden = !total;
    // A reading cannot have been compared with a scan that is still on its way.
    view.accept.disabled = this.#isLoading && this.#stop !== null && !draft.isMended(this.#stop);
    view.pageTitle.textContent = `Page ${sheet.page}`;
    view.lines.ariaBusy = sheet.whole ? null : "true";
    view.compare.hidden = !sheet.nativeText;
    this.viewer.outline(boxesOf(entries, draft, this.#entry, this.#stop, this.open));
    if (sheet.nativeText && view.compare.ariaPressed === "true") {
      const read = entries.map(draft.textOf).filter(Boolean).join("\n");
      fill(
        view.lines,
        compareWords(["The file's own text, not trusted", "Read from the image"], sheet.nativeText, read),
      );
    } else if (sheet.whole && !entries.length) {
      fill(view.lines, h("p.muted.blank", "No text was read on this page. If it has some, box it or add a line."));
    } else {
      this.#list.draw(entries, draft, this.#entry, this.open);
      if (!view.lines.contains(this.#list.root)) fill(view.lines, this.#list.root);
      const current = view.lines.querySelector("[aria-current]");
      if (current) reveal(view.lines, current);
    }
  }
}
