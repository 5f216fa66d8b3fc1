/** ChatGPT's files. Nothing in a chip says that it is still on its way. */
import { h } from "../page/dom.js";
import { fileInput, post, sendFile } from "../page/files.js";
import { button } from "../page/parts.js";
import { label, setup } from "../page/setup.js";

const SHELL = setup.layout === "shell";

/** @type {import("../page/files.js").Uploads} */
export const uploads = {
  control: (take) =>
    h(
      "div",
      { hidden: true },
      fileInput({ accept: "image/*" }, () => {}),
      fileInput({ id: !SHELL && "upload-files" }, take),
    ),

  chip({ name }) {
    const open = button("open", name);
    const remove = label("Remove", "Удалить", "移除");
    if (SHELL) {
      return h("div", { "data-composer-attachments": true }, open, button("detach", `${remove} ${name}`));
    }
    const detach = button("detach", label("Remove file", "Удалить файл", "移除文件"));
    return h("div", { role: "group", "aria-label": name }, open, detach);
  },

  async upload(file) {
    const made = await (await post("/backend-api/files", { file_name: file.name })).json();
    await sendFile(made.upload_url, file, { method: "PUT" });
    const lines = await post("/backend-api/files/process_upload_stream", made);
    if (!(await lines.text()).includes("completed")) throw new Error("refused");
    return made.file_id;
  },
};
