// CodeMirror, set up for Python. Nothing here is loaded until the reader enters a task's code.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  isolateHistory,
  undo,
} from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Annotation, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "solve-keyword" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.className], class: "solve-name" },
  { tag: tags.string, class: "solve-string" },
  { tag: tags.number, class: "solve-number" },
  { tag: tags.comment, class: "solve-comment" },
]);

/** @type {import("@codemirror/state").AnnotationType<boolean>} */
const notTyped = Annotation.define();
/** @type {import("@codemirror/state").StateEffectType<number | undefined>} */
const blame = StateEffect.define();

/** The line that raised, marked until the next edit. */
const blamedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const effect = effects.find((candidate) => candidate.is(blame));
    if (!effect) return docChanged ? Decoration.none : marks;
    if (!effect.value || effect.value > newDoc.lines) return Decoration.none;
    const mark = Decoration.line({ class: "solve-blamed" });
    return Decoration.set(mark.range(newDoc.line(effect.value).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** A line that wraps carries on beyond its own indentation, which in Python has a meaning. */
const hangingIndents = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const marks = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { from, text } = doc.line(number);
    const style = `--indent: ${text.length - text.trimStart().length}ch`;
    marks.push(Decoration.line({ attributes: { style } }).range(from));
  }
  return Decoration.set(marks);
});

/**
 * Takes the place of a text area, with its text, selection, attributes and focus.
 * @param {HTMLTextAreaElement} area
 * @param {(code: string) => void} onType
 */
export function editorFrom(area, onType) {
  const ends = [area.selectionStart, area.selectionEnd];
  const [anchor, head] = area.selectionDirection === "backward" ? ends.reverse() : ends;
  const labels = [...area.attributes].filter(({ name }) => name.startsWith("aria-"));
  const view = new EditorView({
    doc: area.value,
    selection: { anchor, head },
    extensions: [
      pythonLanguage,
      syntaxHighlighting(colours),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      history(),
      lineNumbers(),
      blamedLine,
      keymap.of([
        { key: "Tab", run: indentMore, shift: indentLess },
        { key: "Mod-Enter", run: () => true }, // these two are the task's own keys
        { key: "Shift-Enter", run: () => true },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.lineWrapping,
      hangingIndents,
      EditorView.contentAttributes.of(Object.fromEntries(labels.map((a) => [a.name, a.value]))),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const typed = transactions.some((transaction) => !transaction.annotation(notTyped));
        if (docChanged && typed) onType(state.doc.toString());
      }),
    ],
  });
  area.after(view.dom);
  if (document.activeElement === area) view.focus();
  area.remove();

  const commands = { indent: indentMore, unindent: indentLess, undo };
  return {
    code: () => view.state.doc.toString(),
    /** @param {string} code */
    show(code) {
      const changes = { from: 0, to: view.state.doc.length, insert: code };
      view.dispatch({ changes, annotations: [notTyped.of(true), isolateHistory.of("full")] });
    },
    /** @param {number | undefined} line */
    blame: (line) => view.dispatch({ effects: blame.of(line) }),
    /** @param {keyof typeof commands} name */
    command(name) {
      commands[name](view);
      view.focus();
    },
  };
}
