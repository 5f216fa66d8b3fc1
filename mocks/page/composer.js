/**
 * The editor, its attachments, and the slot that holds Send, Stop or the voice button.
 * @import { Editor, EditorOptions, Layout } from "./types.js"
 */
import { h, morph, present, rename } from "./dom.js";
import { mountPlain } from "./editors.js";
import { Tray } from "./files.js";
import { button } from "./parts.js";
import { label, setup, sleep } from "./setup.js";

/** @param {string} text */
const escapeMarkdown = (text) => text.replace(/[!-/:-@[-`{-~]/g, "\\$&");

export class Composer {
  /** @type {Editor | null} */
  editor = null;
  enabled = false;
  #host = h("div", { "data-ui": "editor" });
  #slot = h("div", { "data-ui": "slot" });
  #attachments = h("div", { "data-ui": "attachments" });
  #showsStop = false;

  /**
   * @param {Layout} layout
   * @param {() => void} submit
   */
  constructor(layout, submit) {
    this.layout = layout;
    this.element = layout.composer(this.#host, this.#slot);
    this.element.dataset.ui = "composer";
    this.element.prepend(this.#attachments);
    this.tray = layout.uploads && new Tray(layout.uploads, this.#attachments, () => this.#changed());
    if (this.tray) this.#slot.before(this.tray.control);
    if (setup.renamed !== "nothing") rename(this.element);

    /** @param {Event} event */
    const send = (event) => {
      event.preventDefault();
      event.stopPropagation();
      submit();
    };
    this.element.addEventListener("submit", send);
    this.#host.addEventListener(
      "keydown",
      (event) => event.key === "Enter" && !event.shiftKey && send(event),
      true,
    );
    this.#host.addEventListener("paste", (event) => this.#attachIfLong(event), true);
  }

  get text() {
    return this.editor?.text() ?? "";
  }

  /** @param {boolean} shown */
  showStop(shown) {
    this.#showsStop = shown;
    this.paint();
  }

  /** @param {boolean} isNew */
  async mount(isNew) {
    const standIn = setup.pending_s > 0 && this.layout.standIn?.(isNew);
    if (standIn) {
      this.element.before(standIn);
      this.element.hidden = true;
      await sleep(setup.pending_s);
      standIn.remove();
      this.element.hidden = false;
    }
    const model = h("div", this.layout.editorAttributes);
    if (setup.renamed !== "nothing") rename(model);
    /** @type {EditorOptions} */
    const options = {
      attributes: Object.fromEntries([...model.attributes].map((one) => [one.name, one.value])),
      changed: () => this.#changed(),
      escape: setup.escape_markdown ? escapeMarkdown : null,
    };
    const name = setup.editor ?? this.layout.editor;
    this.editor = setup.real_editors
      ? (await import(`/__mock/editors/${name}.js`)).mount(this.#host, options)
      : mountPlain(name, this.#host, options);
    this.paint();
  }

  clear() {
    this.enabled = false;
    this.editor?.clear();
    this.#attachments.replaceChildren();
  }

  paint() {
    const idle = setup.empty_slot === "voice" && !this.text.trim() ? "empty" : "waiting";
    const state = this.#showsStop ? "busy" : this.enabled ? "ready" : idle;
    const wanted = h("div", {}, ...present([this.layout.slot(state)]));
    if (setup.renamed !== "nothing") rename(wanted);
    morph(this.#slot, [...wanted.childNodes]);
  }

  async #changed() {
    await sleep(setup.send_delay_s);
    requestAnimationFrame(() => {
      const text = this.text;
      this.enabled = text.trim() !== "" || this.#attachments.hasChildNodes();
      this.enabled &&= !this.tray?.holdsSend;
      this.paint();
      if (text.trim()) this.layout.typed?.(text);
    });
  }

  /** @param {ClipboardEvent} event */
  #attachIfLong(event) {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length <= (this.layout.pasteLimit ?? Infinity)) return;
    event.preventDefault();
    event.stopPropagation();
    const name = `Pasted_Text_${Date.now()}.txt`;
    const remove = button("detach", label("Remove file", "Удалить файл", "移除文件"));
    const chip = h("div", { role: "group", "aria-label": name }, name, remove);
    remove.addEventListener("click", () => {
      chip.remove();
      this.#changed();
    });
    this.#attachments.append(chip);
    this.#changed();
  }
}
