/** DeepSeek's files. A chip has no role, label or button, and its classes are hashes. */
import { h } from "../page/dom.js";
import { fileInput, poll, sendFile } from "../page/files.js";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  holdsSend: true,
  control: (take) => fileInput({ accept: ".pdf,.png,.txt" }, take),

  chip({ name }) {
    const cross = h("div", { tabindex: "0", "data-ui": "detach" }, h("div", { class: "ds-icon" }));
    const card = h("div", { tabindex: "0" }, h("div", {}, h("div", {}, name), cross));
    return h("div", { class: "ds-animated-size-item" }, card);
  },

  async upload(file) {
    const { id } = (await (await sendFile("/api/v0/file/upload_file", file)).json()).data.biz_data;
    await poll(() => fetch(`/api/v0/file/fetch_files?file_ids=${id}`), "PARSING", "SUCCESS");
    return id;
  },
};
