/**
 * The chat page that every mock shares. A site's layout gives it its elements and requests.
 * @import { Layout, Sending, View } from "./types.js"
 */
import { connected, listen, say, viewsOf, Watch } from "./backstage.js";
import { Composer } from "./composer.js";
import { h, morph, present } from "./dom.js";
import { showOverlay } from "./overlays.js";
import { mountPickers } from "./pickers.js";
import { addressFromHere, currentPlace, placeSigns, showPlace } from "./places.js";
import { aside } from "./requests.js";
import { setup, sleep, trusted } from "./setup.js";
import { Transcript } from "./transcript.js";

/** @param {Layout} layout */
export async function run(layout) {
  const chat = new Chat(layout);
  const mockPickTool = (/** @type {string} */ id) => chat.composer.editor?.pickTool?.(id);
  Object.assign(window, { mockDraft: () => chat.composer.text, mockPickTool }); // for tests
  await chat.start();
  document.documentElement.dataset.mockReady = "true";
}

async function useServiceWorker() {
  const workers = navigator.serviceWorker;
  const claimed = new Promise((resolve) => workers.addEventListener("controllerchange", resolve));
  const url = trusted.createScriptURL("/__mock/files/page/service-worker.js");
  await workers.register(url, { scope: "/" });
  if (!workers.controller) await claimed;
}

class Chat {
  /** @type {string | null} */
  conversation = null;
  /** @type {{watch: Watch, aborter: AbortController} | null} */
  current = null;
  challenged = setup.access === "challenged";
  account = h("div");
  notice = h("div", { "data-ui": "notice" });

  /** @param {Layout} layout */
  constructor(layout) {
    this.layout = layout;
    this.transcript = new Transcript(layout);
    this.composer = new Composer(layout, () => this.submit());
  }

  async start() {
    const newChat = { href: setup.homePath, "data-ui": "new" };
    const header = h(
      "header",
      {},
      h("strong", {}, `${setup.title} (mock)`),
      h("a", { ...newChat, "data-testid": this.layout.newChatTestId }, "New chat"),
      placeSigns,
      this.account,
    );
    const main = h("main", {}, this.transcript.element, this.notice, this.composer.element);
    document.body.append(header, ...present(this.layout.around?.(main) ?? [main]));
    document.addEventListener("click", (event) => this.clicked(event));
    addEventListener("popstate", () => this.open());
    listen(({ options }) => {
      if (!options) return;
      Object.assign(setup, options);
      if (options.access) this.challenged = options.access === "challenged";
      if (options.overlay) showOverlay(options.overlay);
      this.paint();
      say("known");
    });
    showOverlay(setup.overlay);
    this.paint();
    if (setup.service_worker) await useServiceWorker();
    await connected;
    await this.open();
    await this.composer.mount(this.conversation === null);
    await mountPickers(this.composer);
  }

  paint() {
    const challenge = this.challenged && this.layout.challenge?.();
    morph(this.account, present([this.layout.account(setup.access === "guest"), challenge]));
    this.composer.paint();
  }

  /** Show the conversation that the URL names. */
  async open() {
    this.current = null;
    this.composer.showStop(false);
    this.notice.replaceChildren();
    this.transcript.reset([]);
    const inPath = location.pathname.match(/\/([0-9a-f-]{16,})$/)?.[1];
    const named = new URLSearchParams(location.search).get("chat") ?? inPath ?? null;
    this.conversation = named;
    showPlace(named);
    if (named && setup.history_status !== 200) {
      await aside(`/api/history/${named}`);
      if (setup.title === "ChatGPT" && setup.history_status === 429) showOverlay("throttle");
      else if (setup.history_status === 429) history.replaceState(null, "", setup.homePath);
      this.conversation = null;
    } else if (named) {
      await this.layout.history?.(named);
      const views = await viewsOf(named);
      this.transcript.reset(views ?? []);
      if (!views) {
        this.conversation = null;
        history.replaceState(null, "", setup.homePath);
        this.tell("Unable to load the conversation.");
      }
      const last = views?.at(-1);
      if (last?.state === "generating") this.follow(last, null);
    }
    await this.layout.opened?.(this.conversation);
    this.askForChoice();
  }

  /** @param {string} text */
  tell(text) {
    this.notice.replaceChildren(h("div", { role: "alert" }, text));
  }

  /** @param {MouseEvent} event */
  clicked(event) {
    const target = event.target instanceof Element ? event.target.closest("[data-ui]") : null;
    const { conversation } = this;
    const last = this.transcript.views.at(-1);
    switch (target?.getAttribute("data-ui")) {
      case "send":
        event.preventDefault();
        return this.submit();
      case "stop":
        return this.stop();
      case "voice":
        return say("voice", { conversation });
      case "regenerate":
        if (!last || this.current) return;
        this.transcript.dropLast();
        return this.send(last.prompt, true);
      case "prefer":
        if (!last) return;
        say("choice", { conversation, key: last.key });
        this.transcript.update({ ...last, rival: undefined });
        return this.askForChoice();
      case "new":
        event.preventDefault();
        history.pushState(null, "", setup.homePath);
        return this.open();
    }
  }

  submit() {
    const text = this.composer.text;
    if (this.current || this.challenged || !this.composer.enabled) return;
    if (setup.swallow_clicks > 0) {
      setup.swallow_clicks -= 1;
      say("swallowed", { conversation: this.conversation });
    } else if (text.length > (this.layout.promptLimit ?? Infinity)) {
      this.tell(`Prompt cannot exceed ${this.layout.promptLimit} characters`);
    } else {
      say("departure", { place: currentPlace(), tools: this.composer.editor?.tools?.() ?? [] });
      const files = this.composer.tray?.take();
      this.composer.clear();
      this.send(text, false, files);
    }
  }

  async stop() {
    if (!this.current) return;
    const { watch, aborter } = this.current;
    const view = await watch.until((one) => one.id);
    if (view.state !== "generating") return;
    if (this.layout.stop) this.layout.stop(view, aborter);
    else say("stop", { conversation: view.conversation });
  }

  /**
   * @param {string} prompt
   * @param {boolean} again
   * @param {Sending["files"]} [files]
   */
  send(prompt, again, files = []) {
    const { conversation } = this;
    const parent = this.transcript.views.at(-1)?.id ?? null;
    const key = crypto.randomUUID();
    /** @type {View} */
    const view = {
      key,
      id: "",
      conversation,
      prompt,
      html: "",
      reasoning: "",
      state: "generating",
    };
    this.notice.replaceChildren();
    this.transcript.disturb();
    this.transcript.add(view);
    const temporary = /temporary|incognito|private|\/c\/local/.test(currentPlace());
    this.follow(view, { key, temporary, text: prompt, conversation, parent, again, files });
  }

  /**
   * Show a turn until it ends, and send it first if it is ours.
   * @param {View} first
   * @param {Omit<Sending, "aborter" | "begun" | "broken"> | null} outgoing
   */
  async follow(first, outgoing) {
    const aborter = new AbortController();
    let stopIsDue = setup.stop_delay_s === 0;
    let over = false;
    const show = () => {
      if (over || this.current !== current) return;
      // The page counts a turn as running until its own connection is over too.
      this.transcript.update({ ...watch.view, state: "generating" });
      this.composer.showStop(stopIsDue && !watch.view.stopDropped);
      if (watch.view.cut?.early) aborter.abort();
    };
    const watch = new Watch(first, outgoing !== null, show);
    const current = { watch, aborter };
    this.current = current;
    show();
    sleep(setup.stop_delay_s).then(() => {
      stopIsDue = true;
      show();
    });
    if (outgoing) {
      const begun = () => watch.until((view) => view.id);
      const broken = () => watch.until((view) => view.cut || view.state !== "generating");
      if (!outgoing.conversation) this.moveToNewConversation(begun());
      await this.layout.send({ ...outgoing, aborter, begun, broken }).catch(() => null);
    }
    const last = await watch.until((view) => view.state !== "generating");
    over = true;
    if (this.current !== current) return;
    this.transcript.update(last);
    this.challenged ||= last.error === "check" && this.layout.challenge !== undefined;
    await sleep(setup.stop_lingers_s);
    if (this.current !== current) return;
    this.current = null;
    this.composer.showStop(false);
    this.paint();
    this.askForChoice();
  }

  /** @param {Promise<View>} begun */
  async moveToNewConversation(begun) {
    const inPlace = addressFromHere();
    const temporary = !inPlace && this.layout.temporaryPath?.();
    if (temporary) history.pushState(null, "", temporary);
    const before = location.pathname;
    const shown = sleep(setup.temporary_url_s);
    const { conversation } = await begun;
    if (!conversation || location.pathname !== before) return;
    this.conversation = conversation;
    await shown;
    if (location.pathname !== before) return;
    const path = (inPlace ?? this.layout.path)?.(conversation) ?? setup.chatPath + conversation;
    history[temporary ? "replaceState" : "pushState"](null, "", path);
  }

  askForChoice() {
    const waiting = Boolean(this.transcript.views.at(-1)?.rival);
    if (this.layout.choiceBlocks) this.composer.element.hidden = waiting;
  }
}
