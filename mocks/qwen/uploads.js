/** Qwen's files. The body is an ArrayBuffer, which Chrome copies whole into its request's event. */
import { h } from "../page/dom.js";
import { fileInput, poll, post, sendFile } from "../page/files.js";

const FILES = "/api/v2/files";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control: (take) => fileInput({ id: "filesUpload" }, take),

  chip: ({ name }, pending) =>
    h(
      "div",
      { class: "file-card-list" },
      h("div", { class: "fileitem-btn" }, name, pending && h("span", { class: "circle-spinner" }, "…")),
      h("div", { class: "close-button", "data-ui": "detach" }),
    ),

  async upload(file) {
    const id = (await (await post(`${FILES}/getstsToken`, { filename: file.name })).json()).data.file_id;
    const url = `/storage/${id}/${encodeURIComponent(file.name)}`;
    await sendFile(url, file, { method: "PUT", body: await file.arrayBuffer() });
    if (file.type.startsWith("image/")) return id;
    await post(`${FILES}/parse`, { file_id: id });
    await poll(() => post(`${FILES}/parse/status`, { file_id_list: [id] }), "running", "success");
    return id;
  },
};
