/** Grok's files. */
import { h } from "../page/dom.js";
import { fileInput, poll, sendFile } from "../page/files.js";
import { button } from "../page/parts.js";
import { label } from "../page/setup.js";

const REMOVE = label("Remove this attachment", "Удалить это вложение", "移除此附件");

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control: (take) => fileInput({ name: "files" }, take),
  chip: ({ name }) => h("div", {}, h("span", {}, name), button("detach", REMOVE)),

  async upload(file) {
    const reply = await (await sendFile("/http/upload-file-v2/direct", file)).json();
    const id = reply.fileMetadata.fileMetadataId;
    await poll(() => fetch(`/rest/app-chat/upload-file-v2/status?id=${id}`), "PROCESSING", "SUCCESS");
    return id;
  },
};
