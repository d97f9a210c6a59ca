// The editor of one entry: its crop, its text with the flagged word selected, and the suggestions.

import { fill, h } from "../core/dom.js";
import { marked, words } from "../core/format.js";
import { badge } from "../parts/lists.js";
import { drawCrop } from "./crop.js";
import { TONES, reasonOf } from "./reasons.js";

/** The spans after `start` to `end` gave way to `length` characters. Typing at a span's edge widens it. */
function shifted(spans, start, end, length) {
  const by = length - (end - start);
  return spans.map(([from, to]) => [
    from <= start ? from : from >= end ? from + by : start,
    to >= end ? to + by : to <= start ? to : start + length,
  ]);
}

/** What an input replaced, as the arguments of `shifted`. The caret stands at the end of what came in. */
function replaced(before, after, caret) {
  let [head, tail] = [0, 0];
  while (tail < Math.min(before.length, after.length - caret) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  while (head < Math.min(before.length, after.length) - tail && before[head] === after[head]) head++;
  return [head, before.length - tail, after.length - tail - head];
}

/** Marks the characters in which a suggestion differs from the reading. */
function difference(read, suggestion) {
  const [from, to] = [[...read], [...suggestion]];
  if (from.length === to.length)
    return to.map((character, i) => (character === from[i] ? character : h("mark", character)));
  const [start, , length] = replaced(read, suggestion, 0);
  return marked(suggestion, [[start, start + length]]);
}

export class Checker {
  entry = null;
  stop = null;

  /** `onChange()` follows every edit, and `onAccept()` a click on a suggestion. */
  constructor(view, draft, viewer, { onChange, onAccept }) {
    Object.assign(this, { view, draft, viewer, onChange, onAccept });
    const { text } = view;
    text.oninput = () => {
      const [before, caret] = [draft.textOf(this.entry), text.selectionEnd];
      const after = text.value.replace(/[\0\n]/g, " ");
      this.#write(after, shifted(draft.spansOf(this.entry), ...replaced(before, after, caret)));
    };
    text.onkeyup = text.onclick = () => this.stop || this.drawCrop();
    // While the selection is the flagged word it is all but invisible, so that the marks show through.
    text.onselect = text.onselectionchange = () => {
      const selection = [text.selectionStart, text.selectionEnd];
      text.classList.toggle("on-word", Boolean(this.stop) && String(selection) === String(this.#span()));
    };
    view.restore.onclick = () => this.#rewrite(this.entry.text, []);
    view.drop.onclick = () =>
      this.#rewrite(
        "",
        this.entry.flags.map(() => [0, 0]),
      );
    new ResizeObserver(() => this.drawCrop()).observe(view.crop);
  }

  /** `stop` is one of the entry's flags, or null to edit the entry as a whole. */
  open(entry, stop, place) {
    const { view, draft } = this;
    Object.assign(this, { entry, stop, opened: [draft.textOf(entry), draft.spansOf(entry)] });
    fill(view.priority, stop && badge(words(stop.flag.priority), TONES[stop.flag.priority])).hidden = !stop;
    view.reason.textContent = stop ? reasonOf(stop.flag) : entry.sha ? "Edit this line" : "Add missed text";
    view.place.textContent = place;
    view.text.placeholder = entry.sha ? "This line is dropped" : "Type what it says, if anything is missing";
    view.text.value = draft.textOf(entry);
    this.#draw();
    this.#select();
  }

  close() {
    this.entry = this.stop = null;
  }

  undo() {
    this.#rewrite(...this.opened);
  }

  /** Puts the next or the previous of the choices in the word's place. False if there are none. */
  cycle(step) {
    const choices = this.#choices();
    if (choices.length < 2) return false;
    const at = Math.max(choices.indexOf(this.#word()), 0);
    this.#take(choices.at((at + step) % choices.length));
    return true;
  }

  drawCrop() {
    const { entry, stop, viewer, view } = this;
    if (!entry) return;
    const image = viewer.index === entry.sheet ? viewer.image : null;
    const caret = stop ? (stop.flag.span[0] + stop.flag.span[1]) / 2 / (entry.text.length || 1) : null;
    const along = caret ?? view.text.selectionEnd / (view.text.value.length || 1);
    view.crop.hidden = !entry.box;
    drawCrop(view.crop, image, viewer.turn, entry.box, entry.sha && stop?.flag.box, along);
  }

  #span = () => this.draft.spansOf(this.entry)[this.stop.index];
  #word = () => this.draft.textOf(this.entry).slice(...this.#span());

  #choices() {
    const flag = this.stop?.flag;
    return flag ? [...new Set([this.entry.text.slice(...flag.span), ...flag.suggestions])] : [];
  }

  #take(word) {
    const [text, [start, end]] = [this.draft.textOf(this.entry), this.#span()];
    const spans = shifted(this.draft.spansOf(this.entry), start, end, word.length);
    this.#rewrite(text.slice(0, start) + word + text.slice(end), spans);
  }

  #rewrite(text, spans) {
    this.#write(text, spans);
    this.#select();
  }

  #write(text, spans) {
    this.draft.set(this.entry, text, spans);
    if (this.view.text.value !== text) this.view.text.value = text;
    this.#draw();
    this.onChange();
  }

  #select() {
    const { text } = this.view;
    // On a touch screen, focus would raise the keyboard over the scan at every flag.
    if (!this.stop || !matchMedia("(pointer: coarse)").matches) text.focus({ preventScroll: true });
    const end = this.entry.box ? 0 : text.value.length;
    text.setSelectionRange(...(this.stop ? this.#span() : [end, end]));
    this.drawCrop();
  }

  #draw() {
    const { view, entry, stop } = this;
    const text = this.draft.textOf(entry);
    const choices = this.#choices();
    const spans = [];
    if (stop) {
      const [start, end] = this.#span();
      spans.push([start, end, "word"]);
      if (this.#word() === choices[0])
        spans.push(...stop.flag.doubts.map(([from, to]) => [start + from, start + to, "doubt"]));
    }
    fill(view.marks, marked(text, spans), " ");
    const choice = (word, index) => {
      const onclick = () => {
        this.#take(word);
        this.onAccept();
      };
      const label = index ? difference(choices[0], word) : [word, h("small", "as read")];
      return h("button.choice", { onclick, "aria-pressed": String(word === this.#word()) }, h("span", label));
    };
    const hint = stop && entry.sha ? "Type to replace the marked word." : "";
    fill(
      view.suggestions,
      choices.length > 1 ? [choices.map(choice), h("kbd", "↓"), h("kbd", "↑")] : h("span.muted.keys", hint),
    );
    view.acceptLabel.textContent = !stop ? "Done" : text !== this.opened[0] ? "Accept fix" : "Accept";
    view.restore.disabled = text === entry.text;
    view.drop.disabled = !text;
  }
}
