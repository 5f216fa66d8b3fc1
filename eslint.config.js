import { readdirSync, readFileSync } from "node:fs";

import js from "@eslint/js";
import globals from "globals";

// The tab's scripts are joined into one closure, so each sees the others' top-level names.
const shared = readdirSync("cdp_scripts")
  .filter((name) => name.endsWith(".js"))
  .map((name) => readFileSync(`cdp_scripts/${name}`, "utf8"))
  .flatMap((source) => [...source.matchAll(/^(?:async )?(function|class|const|let)\*? (\w+)/gm)])
  .map(([, kind, name]) => [name, kind === "let" ? "writable" : "readonly"]);

export default [
  { ignores: [".*/", "**/build/", "dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["cdp_scripts/*.js"],
    languageOptions: { sourceType: "script", globals: Object.fromEntries(shared) },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
