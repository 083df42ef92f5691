// CodeMirror, with its colours, completion and mistakes from the server.
// The browser owns unsaved text, so that it outlasts a reload and a lost connection. `base` is the
// version of the file that the text began from. Offsets from the server count UTF-16 units.
import * as CM from "nicegui-codemirror";

const COLOUR_MS = 60;
const PAUSE_MS = 250;
const ANSWER_MS = 20000;

function decorations() {
  const set = CM.StateEffect.define();
  const field = CM.StateField.define({
    create: () => CM.Decoration.none,
    update(old, change) {
      const effect = change.effects.find((each) => each.is(set));
      return effect ? CM.Decoration.set(effect.value, true) : old.map(change.changes);
    },
    provide: (field) => CM.EditorView.decorations.from(field),
  });
  return { set, field };
}
const colours = decorations();
const mistakes = decorations();

function indentation({ state, simulatedBreak }, position) {
  const line = state.doc.lineAt(simulatedBreak ?? position);
  const before = line.text.slice(0, (simulatedBreak ?? position) - line.from);
  return /^ */.exec(before)[0].length + (/^[^#]*:\s*$/.test(before) ? 2 : 0);
}

export default {
  template: "<div></div>",
  props: { file: Object },
  mounted() {
    this.key = `draft ${this.file.path}`;
    this.answers = new Map();
    this.asked = 0;
    this.timers = {};
    // Each tab keeps its own text. A new tab takes up the text that was last typed in any.
    const draft = JSON.parse(sessionStorage.getItem(this.key) ?? localStorage.getItem(this.key));
    this.base = draft?.base ?? this.file.version;
    const language = [{ autocomplete: this.complete, commentTokens: { line: "#" } }];
    this.view = new CM.EditorView({
      parent: this.$el,
      doc: draft?.text ?? this.file.text,
      extensions: [
        CM.basicSetup,
        CM.keymap.of([CM.indentWithTab]),
        CM.indentUnit.of("  "),
        CM.indentService.of(indentation),
        CM.EditorState.languageData.of(() => language),
        CM.EditorView.lineWrapping,
        CM.EditorView.contentAttributes.of({ "aria-label": "Pack text" }),
        CM.EditorView.updateListener.of(this.updatedView),
        colours.field,
        mistakes.field,
      ],
    });
    if (draft) this.keep();
    this.select(Number(sessionStorage.getItem(`cursor ${this.file.path}`)), false);
    this.later("colour", 0, this.colour);
    this.later("report", 0, this.report);
    addEventListener("keydown", this.pressed);
  },
  beforeUnmount() {
    Object.values(this.timers).forEach(clearTimeout);
    removeEventListener("keydown", this.pressed);
    this.view.destroy();
  },
  watch: {
    file(now, before) {
      if (now.version === before.version) return;
      if (this.base === before.version && this.text() === before.text) this.revert();
      this.keep();
      this.report();
    },
  },
  methods: {
    text() {
      return this.view.state.doc.toString();
    },
    later(name, delay, action) {
      clearTimeout(this.timers[name]);
      const whenConnected = () => (window.did_handshake ? action() : this.later(name, 50, action));
      this.timers[name] = setTimeout(whenConnected, delay);
    },
    updatedView(update) {
      if (update.docChanged) this.keep();
      if (update.docChanged || update.viewportChanged) this.later("colour", COLOUR_MS, this.colour);
      if (update.docChanged || update.selectionSet) this.later("report", PAUSE_MS, this.report);
    },
    keep() {
      const text = this.text();
      if (text === this.file.text) this.base = this.file.version;
      const own = sessionStorage.getItem(this.key);
      if (text !== this.file.text) {
        const draft = JSON.stringify({ text, base: this.base });
        for (const storage of [sessionStorage, localStorage]) storage.setItem(this.key, draft);
      } else {
        sessionStorage.removeItem(this.key);
        const shared = localStorage.getItem(this.key);
        if (shared === own || JSON.parse(shared)?.text === text) localStorage.removeItem(this.key);
      }
    },
    send(name, more) {
      const text = this.text();
      if (new Blob([text]).size > this.file.most) return this.$emit("oversize");
      const cursor = [...text.slice(0, this.view.state.selection.main.head)].length;
      this.$emit(name, { text, base: this.base, cursor, ...more });
    },
    ask(send) {
      const number = ++this.asked;
      send(number);
      return new Promise((resolve) => {
        this.answers.set(number, resolve);
        setTimeout(() => this.answer(number, null), ANSWER_MS);
      });
    },
    answer(number, result) {
      this.answers.get(number)?.(result);
      this.answers.delete(number);
    },
    report() {
      sessionStorage.setItem(`cursor ${this.file.path}`, this.view.state.selection.main.head);
      this.reported = { number: ++this.asked, doc: this.view.state.doc };
      this.send("report", { number: this.asked });
    },
    async colour() {
      const { doc } = this.view.state;
      const from = doc.lineAt(this.view.viewport.from).from;
      const text = doc.sliceString(from, Math.min(this.view.viewport.to, from + this.file.most / 8));
      const pieces = await this.ask((number) => this.$emit("colour", { number, text }));
      if (!pieces || doc !== this.view.state.doc) return;
      const marks = pieces.map(([start, end, kind]) =>
        CM.Decoration.mark({ class: `token-${kind}` }).range(from + start, from + end),
      );
      this.view.dispatch({ effects: colours.set.of(marks) });
    },
    underline(number, found) {
      const { doc } = this.view.state;
      if (number !== this.reported.number || doc !== this.reported.doc) return;
      const marks = found.flatMap(([start, end, severity, title]) => {
        const line = doc.lineAt(start);
        const words = CM.Decoration.mark({ class: `marked-${severity}`, attributes: { title } });
        const whole = CM.Decoration.line({ class: `line-${severity}` }).range(line.from);
        return start < end ? [whole, words.range(start, end)] : [whole];
      });
      this.view.dispatch({ effects: mistakes.set.of(marks) });
    },
    async complete(context) {
      if (!context.explicit && !context.matchBefore(/([\p{L}_."]|: )$/u)) return null;
      const found = await this.ask((number) => this.send("complete", { number }));
      if (!found) return null;
      // After a whole word, Enter must start a new line.
      const isWhole = (word) => found.options.some((option) => option.apply === word);
      if (!context.explicit && isWhole(context.state.sliceDoc(found.start, found.end))) return null;
      const options = found.options.map(({ apply: insert, ...option }, rank) => ({
        ...option,
        sortText: String(rank).padStart(5, "0"),
        apply(view, _, from, to) {
          const start = from - found.quote;
          const changes = { from: start, to: to + found.end - context.pos, insert };
          view.dispatch({ changes, selection: { anchor: start + insert.length } });
        },
      }));
      const validFor = (word) => /^[\p{L}\p{N}_]+$/u.test(word) && !isWhole(word);
      return { from: found.start, options, validFor };
    },
    pressed(event) {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.save();
    },
    save(over) {
      this.send("save", over ? { base: over } : {});
    },
    saved(version) {
      this.base = version;
      this.keep();
      this.report();
    },
    revert() {
      this.base = this.file.version;
      const { doc, selection } = this.view.state;
      const insert = this.file.text;
      const anchor = Math.min(selection.main.head, insert.length);
      this.view.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor } });
    },
    append(addition) {
      const text = this.text();
      const gap = text.trim() ? "\n\n".slice(/\n{0,2}$/.exec(text)[0].length) : "";
      this.view.dispatch({ changes: { from: text.length, insert: `${gap}${addition}\n` } });
      this.select(text.length + gap.length);
    },
    select(offset, takesFocus = true) {
      const anchor = Math.min(offset, this.view.state.doc.length);
      const effects = CM.EditorView.scrollIntoView(anchor, { y: "center" });
      this.view.dispatch({ selection: { anchor }, effects });
      if (takesFocus) this.view.focus();
    },
  },
};
