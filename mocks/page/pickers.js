/**
 * Each site's controls for the model, the effort and search.
 * @import { Menu, MenuEntry } from "./types.js"
 */
import { say } from "./backstage.js";
import { h, morph } from "./dom.js";
import * as plain from "./menus.js";
import { showOverlay } from "./overlays.js";
import { label, setup } from "./setup.js";

/** What the next request asks for. @type {{model?: string, effort?: string, search?: boolean}} */
const chosen = {};
const atFirst = { ...chosen };

/** @type {(() => void)[]} */
const painters = [];
let pickTool = (/** @type {string} */ id) => void id;

function redraw() {
  for (const draw of painters) draw();
}

/** @param {typeof chosen} changes */
function choose(changes) {
  Object.assign(chosen, changes);
  setup.model = asked().model ?? setup.model;
  say("chosen", { chosen: asked() });
  redraw();
}

/** What the request carries; an "unheeded" picker changes only the page. */
export const asked = () => (setup.pickers === "unheeded" ? atFirst : chosen);

/**
 * @param {"model" | "effort"} option
 * @param {Record<string, string>} values by their labels
 * @param {(selected: boolean, value: string) => MenuEntry["attributes"]} [look]
 * @returns {MenuEntry[]}
 */
function radios(option, values, look = (on) => ({ role: "menuitemradio", "aria-checked": `${on}` })) {
  return Object.entries(values).map(([text, value]) => ({
    text,
    detail: "For all kinds of work",
    attributes: look(chosen[option] === value, value),
    chosen: () => choose({ [option]: value }),
  }));
}

/** @param {Record<string, string>} values @param {string | undefined} value */
const labelOf = (values, value) => Object.keys(values).find((text) => values[text] === value) ?? "";

/** @param {MenuEntry[]} entries @param {Partial<MenuEntry>} change to the last of them */
const lastIs = (entries, change) => [...entries.slice(0, -1), { ...entries[entries.length - 1], ...change }];

/** @returns {(() => Menu)[]} */
function chatGpt() {
  const models = { "GPT-6": "gpt-6", "GPT-5.5": "gpt-5-5", "GPT-5.5 Thinking": "gpt-5-5-thinking", "GPT-6 Pro": "gpt-6-pro" };
  const levels = ["none", "medium", "high"];
  Object.assign(chosen, { model: "gpt-6", effort: "medium" });
  const list = () => lastIs(radios("model", models), { disabled: true });
  let listing = false;
  /** @param {boolean} shown */
  function showList(shown) {
    listing = shown;
    redraw();
  }
  const shell = () => {
    const at = levels.indexOf(chosen.effort ?? "");
    const slider = {
      text: "Effort",
      attributes: { "data-reasoning-slider": "true" },
      inner: { role: "slider", "aria-valuemin": "0", "aria-valuemax": "2", "aria-valuenow": `${at}` },
      stays: true,
      key(/** @type {string} */ key) {
        const effort = levels[at + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? NaN)];
        if (effort) choose({ effort });
      },
    };
    const toggle = { "data-model-picker-view-toggle": "true" };
    return {
      caption: chosen.effort ?? "",
      attributes: { "data-codex-intelligence-trigger": "true", "data-selected-reasoning-effort": chosen.effort },
      entries: listing ? list() : [slider, { text: "Model", attributes: toggle, stays: true, chosen: () => showList(true) }],
      closed: () => showList(false),
    };
  };
  const classic = () => ({
    caption: labelOf(models, chosen.model),
    attributes: { class: "__composer-pill", "aria-haspopup": "menu" },
    entries: list(),
  });
  const tools = () => ({
    caption: "+",
    attributes: { "data-testid": "composer-plus-btn" },
    entries: [
      { text: "Deep research", chosen: () => pickTool("research") },
      { text: label("Web search", "Поиск в сети", "网页搜索"), chosen: () => pickTool("search") },
    ],
  });
  return [setup.layout === "shell" ? shell : classic, tools];
}

/** @param {HTMLElement} bar @returns {(() => Menu)[]} */
function qwen(bar) {
  const models = { "Qwen3.7-Plus": "qwen3.7-plus", "Qwen3.7-Max": "qwen3.7-max", "Qwen3-Coder": "qwen3-coder-plus" };
  const efforts = { [label("Auto", "Авто", "自动")]: "Auto", [label("Thinking", "Мышление", "思考")]: "Thinking", [label("Fast", "Быстро", "快速")]: "Fast" };
  const search = label("Web search", "Веб-поиск", "网页搜索");
  Object.assign(chosen, { model: "qwen3.7-plus", effort: "Auto" });
  const close = h("span", { class: "mode-select-current-mode-close", hidden: true });
  const chip = h("div", { class: "mode-select-current-mode" }, close, search);
  close.addEventListener("click", () => choose({ search: false }));
  painters.push(() => (chosen.search ? bar.append(chip) : chip.remove()));
  const list = () =>
    radios("model", models, (on) => ({ class: `wms-list__item${on ? " wms-list__item--selected" : ""}` }))
      .map((entry) => ({ ...entry, inner: { class: "wms-list__name-text" } }));
  const mode = { class: "ant-dropdown-menu-item" };
  return [
    () => ({
      caption: labelOf(models, chosen.model),
      attributes: { class: "wms-trigger" },
      entries: [...list().slice(0, 2), { text: "More", attributes: { class: "wms-more-entry" }, entries: list().slice(2) }],
    }),
    () => ({
      caption: labelOf(efforts, chosen.effort),
      attributes: { class: "qwen-thinking-selector" },
      entries: radios("effort", efforts, () => ({ class: "qwen-chat-v2-dropdown-menu-item" })),
    }),
    () => ({
      caption: "+",
      attributes: { class: "mode-select-open" },
      entries: [
        { text: "Deep Research", attributes: mode },
        { text: search, attributes: mode, chosen: () => choose({ search: true }) },
      ],
    }),
  ];
}

/** @returns {(() => Menu)[]} */
function claude() {
  const models = { "Sonnet\u200b 4.6": "claude-sonnet-4-6", "Opus 4.6": "claude-opus-4-6", "Haiku 4.5": "claude-haiku-4-5-20251001" };
  Object.assign(chosen, { model: "claude-sonnet-4-6", effort: "medium" });
  const efforts = () =>
    radios("effort", { Low: "low", Medium: "medium", High: "high" }, (on, level) => (
      { role: "menuitemradio", "aria-checked": `${on}`, "data-testid": `effort-option-${level}` }));
  return [() => ({
    caption: labelOf(models, chosen.model),
    attributes: { "data-testid": "model-selector-dropdown" },
    entries: [
      ...radios("model", models).slice(0, 2),
      { text: "Effort", attributes: { "data-testid": "effort-menu-trigger" }, entries: efforts() },
      { text: "More models", entries: radios("model", models).slice(2) },
    ],
  })];
}

/** @param {HTMLElement} bar @returns {(() => Menu)[]} */
function deepSeek(bar) {
  chosen.effort = "thinking";
  /** @param {string} text @param {boolean | undefined} on */
  const toggle = (text, on) =>
    h("div", { role: "button", class: `ds-toggle-button${on ? " ds-toggle-button--selected" : ""}` }, text);
  painters.push(() => morph(bar, [toggle("DeepThink", chosen.effort === "thinking"), toggle("Search", chosen.search)]));
  bar.addEventListener("click", ({ target }) => {
    if (target === bar.firstChild) choose({ effort: chosen.effort === "off" ? "thinking" : "off" });
    if (target === bar.lastChild) choose({ search: !chosen.search });
  });
  return [];
}

/** @returns {(() => Menu)[]} */
function gemini() {
  const models = { "Flash-Lite": "3.5 Flash-Lite", Flash: "3.5 Flash", Pro: "3.1 Pro" };
  chosen.model = models.Flash;
  return [() => ({
    caption: labelOf(models, chosen.model),
    attributes: { "data-test-id": "bard-mode-menu-button" },
    entries: radios("model", models, () => ({})),
  })];
}

/** @returns {(() => Menu)[]} */
function grok() {
  const models = { Auto: "auto", Fast: "fast", Expert: "expert", Heavy: "heavy" };
  chosen.model = "auto";
  function offerUpgrade() {
    showOverlay("terms");
    addEventListener("keydown", () => showOverlay("none"), { once: true });
  }
  return [() => ({
    caption: labelOf(models, chosen.model),
    attributes: { id: "model-select-trigger" },
    entries: lastIs(radios("model", models, () => ({ class: "aria-selected:bg-accent" })), { chosen: offerUpgrade }),
  })];
}

/** @type {Record<string, (bar: HTMLElement) => (() => Menu)[]>} */
const PICKERS = { ChatGPT: chatGpt, Qwen: qwen, Claude: claude, DeepSeek: deepSeek, Gemini: gemini, Grok: grok };

/** @param {import("./composer.js").Composer} composer */
export async function mountPickers({ element, editor }) {
  if (setup.pickers === "none" || !PICKERS[setup.title]) return;
  pickTool = (id) => {
    editor?.pickTool?.(id);
    choose({ search: id === "search" });
  };
  const radix = setup.real_editors && ["ChatGPT", "Claude", "Grok"].includes(setup.title);
  const bundle = "/__mock/editors/radix.js";
  /** @type {typeof plain} */
  const { mountMenu } = radix ? await import(bundle) : plain;
  const bar = element.appendChild(h("div", { "data-ui": "pickers" }));
  for (const menu of PICKERS[setup.title](bar)) painters.push(mountMenu(bar.appendChild(h("div")), menu));
  Object.assign(atFirst, chosen);
  choose({});
}
