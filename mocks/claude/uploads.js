/** Claude's files. */
import { h } from "../page/dom.js";
import { fileInput, sendFile } from "../page/files.js";
import { button } from "../page/parts.js";
import { label } from "../page/setup.js";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control: (take) => fileInput({ "data-testid": "file-upload", accept: "" }, take),

  chip: ({ name }) =>
    h("div", { "data-testid": "file-thumbnail" }, name, button("detach", label("Remove", "Удалить", "移除"))),

  upload: async (file) => (await (await sendFile("/api/mock-org/upload", file)).json()).file_uuid,
};
