/**
 * ProseMirror, with paragraphs, and ChatGPT's mark for literal text and pill for a tool.
 * @import { Editor, EditorOptions } from "../../mocks/page/types.js"
 */
import { baseKeymap, splitBlock } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { Fragment, Schema, Slice } from "prosemirror-model";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";

const schema = new Schema({
  nodes: {
    doc: { content: "paragraph+" },
    paragraph: { content: "(text | pill)*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    text: {},
    // With no rule to parse it, so only the editor's own element counts as one.
    pill: {
      inline: true,
      atom: true,
      attrs: { id: {} },
      toDOM: ({ attrs }) => ["span", { "data-inline-selection-pill": "", "data-id": attrs.id }, "Web search"],
    },
  },
  marks: {
    literal: {
      inclusive: false,
      parseDOM: [{ tag: "span[data-prompt-literal-paste]" }],
      toDOM: () => ["span", { "data-prompt-literal-paste": "" }, 0],
    },
  },
});

/**
 * @param {EditorView} view
 * @param {ClipboardEvent} event
 */
function pasteLiterally(view, event) {
  const paragraphs = (event.clipboardData?.getData("text/plain") ?? "")
    .split(/\r?\n/)
    .map((line) => (line ? [schema.text(line, [schema.mark("literal")])] : []))
    .map((content) => schema.node("paragraph", null, content));
  view.dispatch(view.state.tr.replaceSelection(new Slice(Fragment.from(paragraphs), 1, 1)));
  return true;
}

/**
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function mount(host, { attributes, changed, escape }) {
  const plugins = [keymap({ ...baseKeymap, "Shift-Enter": splitBlock })];
  const view = new EditorView(host, {
    state: EditorState.create({ schema, plugins }),
    attributes,
    handlePaste: escape ? pasteLiterally : undefined,
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      if (transaction.docChanged) changed();
    },
  });
  /** @param {import("prosemirror-model").Node} run */
  const written = (run) =>
    escape && !run.marks.length ? escape(run.textContent) : run.textContent;
  return {
    text: () => view.state.doc.children.map((p) => p.children.map(written).join("")).join("\n"),
    pickTool: (id) => view.dispatch(view.state.tr.insert(1, [schema.node("pill", { id }), schema.text(" ")])),
    tools: () => view.state.doc.children.flatMap((p) => p.children.flatMap((run) => run.attrs.id ?? [])),
    clear: () => view.dispatch(view.state.tr.delete(0, view.state.doc.content.size)),
  };
}
