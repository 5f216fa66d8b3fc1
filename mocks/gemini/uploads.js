/** Gemini's files. There is no input in the page: an item of a menu opens a chooser. */
import { h } from "../page/dom.js";
import { fileInput, post, sendFile } from "../page/files.js";
import { button } from "../page/parts.js";
import { label } from "../page/setup.js";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control(take) {
    const look = { "aria-haspopup": "menu" };
    const menu = button("add", label("Upload & tools", "Загрузка и инструменты", "上传和工具"), look);
    const item = h("button", { "data-test-id": "local-images-files-uploader-button" }, "Upload files");
    menu.onclick = () => document.body.append(item);
    item.onclick = () => {
      item.remove();
      fileInput({}, take).click();
    };
    return h("uploader", {}, menu);
  },

  chip: ({ name }, pending) =>
    h(
      "uploader-file-preview",
      {},
      name.replace(/\.\w+$/, ""),
      pending && h("mat-spinner", {}, "…"),
      h("button", { class: "cancel-button", "data-ui": "detach" }),
    ),

  async upload(file) {
    const url = (await post("/upload/", {})).headers.get("x-goog-upload-url");
    return (await sendFile(url ?? "", file)).text();
  },
};
