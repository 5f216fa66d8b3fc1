/** Kimi's files. The input is in the page only while the toolkit is open. */
import { h } from "../page/dom.js";
import { fileInput, poll, post, sendFile } from "../page/files.js";

const PROGRESS = "/apiv2-files/kimi.gateway.file.v1.FileService/GetFileParseProgress";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control(take) {
    const toolkit = h("div", { class: "toolkit-trigger-btn", "data-ui": "add" });
    const input = fileInput({ class: "hidden-input" }, (files) => {
      input.remove();
      take(files);
    });
    toolkit.onclick = () => document.body.append(input);
    return toolkit;
  },

  chip: ({ name }) =>
    h(
      "div",
      { class: "file-card-container normal" },
      h("p", { class: "file-card-info-name" }, name),
      h("div", { class: "file-card-delete", "data-ui": "detach" }), // the real class is not known
    ),

  async upload(file) {
    const { id } = (await (await sendFile("/apiv2-files/file/upload", file)).json()).file;
    const ask = () => post(PROGRESS, { file_ids: [id] });
    await poll(ask, "PROCESS_STATUS_PROCESSING", "PROCESS_STATUS_SUCCESS");
    return id;
  },
};
