/**
 * The shapes that the shared page and each site's layout agree on.
 *
 * @typedef {"react" | "prosemirror" | "quill" | "lexical"} EditorName
 *
 * @typedef {object} MenuEntry
 * @property {string} text
 * @property {string} [detail]
 * @property {Record<string, string | undefined>} [attributes]
 * @property {Record<string, string>} [inner] the attributes of the element that holds its text
 * @property {boolean} [disabled]
 * @property {boolean} [stays] choosing it leaves the menu open
 * @property {() => void} [chosen]
 * @property {(key: string) => void} [key]
 * @property {MenuEntry[]} [entries] its submenu
 *
 * @typedef {object} Menu
 * @property {string} caption
 * @property {MenuEntry["attributes"]} attributes of its button
 * @property {MenuEntry[]} entries
 * @property {() => void} [closed]
 *
 * @typedef {object} Setup The site's options (options.py), and a few of its constants.
 * @property {string} title
 * @property {string} homePath
 * @property {string} chatPath
 * @property {Record<string, string>} places
 * @property {string} overlay
 * @property {string} upload
 * @property {string} chips
 * @property {number} chip_delay_s
 * @property {"none" | "working" | "unheeded"} pickers
 * @property {number} history_status
 * @property {string} model
 * @property {string} access
 * @property {"classic" | "shell"} layout
 * @property {"old" | "new" | null} transport
 * @property {"en" | "ru" | "zh"} language
 * @property {EditorName | null} editor
 * @property {boolean} real_editors
 * @property {boolean} service_worker
 * @property {"nothing" | "composer" | "page"} renamed
 * @property {boolean} stale_challenge
 * @property {number} pending_s
 * @property {boolean} escape_markdown
 * @property {"usual" | "unknown" | "moved"} stream
 * @property {boolean} abort_after_end
 * @property {number} swallow_clicks
 * @property {number} send_delay_s
 * @property {"voice" | "disabled"} empty_slot
 * @property {number} stop_delay_s
 * @property {number} stop_lingers_s
 * @property {number} temporary_url_s
 * @property {number | null} keep_turns
 * @property {"kept" | "remounted" | "cloned"} old_answers
 * @property {boolean} done_marker
 *
 * @typedef {object} Cut
 * @property {"fail" | "resume" | "history"} then
 * @property {number} after_s
 * @property {boolean} replay
 * @property {boolean} early
 *
 * @typedef {object} View A turn, as the server wants it shown.
 * @property {string} key
 * @property {string} id
 * @property {string | null} conversation
 * @property {string} prompt
 * @property {string} html
 * @property {string} reasoning
 * @property {"generating" | "finished" | "stopped" | "cut" | "error"} state
 * @property {string} [error]
 * @property {string} [preamble]
 * @property {string} [rival]
 * @property {string[]} [images]
 * @property {boolean} [stopDropped]
 * @property {Cut} [cut]
 *
 * @typedef {object} Sending A turn on its way out.
 * @property {string} key
 * @property {string} text
 * @property {string | null} conversation A layout sets it, if it makes the conversation itself.
 * @property {string | null} parent The previous answer's id.
 * @property {import("./files.js").SentFile[]} files
 * @property {boolean} temporary
 * @property {boolean} again Whether an answer is being regenerated.
 * @property {AbortController} aborter
 * @property {() => Promise<View>} begun The first view.
 * @property {() => Promise<View>} broken The view that says what to do about a lost connection.
 *
 * @typedef {"empty" | "waiting" | "ready" | "busy"} Slot
 * @typedef {Record<string, string | boolean | null | undefined>} Attributes
 * @typedef {Node | string | false | null | undefined} Child
 *
 * @typedef {Record<string, (part: Element) => Child | Child[]>} Style How a site draws an answer:
 *   what replaces the parts that each selector finds, in this order.
 *
 * @typedef {object} Layout One site's page.
 * @property {EditorName} editor
 * @property {Attributes} editorAttributes
 * @property {(editor: HTMLElement, slot: HTMLElement) => HTMLElement} composer
 * @property {(state: Slot) => Child} slot Send, Stop or the voice button.
 * @property {(guest: boolean) => Child} account
 * @property {(view: View, done: boolean, index: number) => Child[]} turn
 * @property {(sending: Sending) => Promise<void>} send Settles when the connection is done with.
 * @property {(conversation: string) => Promise<unknown>} [history]
 * @property {(view: View, aborter: AbortController) => void} [stop]
 * @property {(conversation: string | null) => void | Promise<void>} [opened]
 * @property {(draft: string) => void} [typed]
 * @property {(main: HTMLElement) => Child[]} [around]
 * @property {() => Child} [challenge]
 * @property {(isNew: boolean) => HTMLElement} [standIn]
 * @property {() => string} [temporaryPath]
 * @property {(conversation: string) => string} [path]
 * @property {string} [newChatTestId]
 * @property {boolean} [choiceBlocks] Whether the composer is gone until a candidate is chosen.
 * @property {number} [promptLimit]
 * @property {number} [pasteLimit]
 * @property {import("./files.js").Uploads} [uploads]
 *
 * @typedef {object} EditorOptions
 * @property {Record<string, string>} attributes
 * @property {() => void} changed
 * @property {((text: string) => string) | null} escape For text outside a literal span.
 *
 * @typedef {object} Editor
 * @property {() => string} text From the editor's own state.
 * @property {() => void} clear
 * @property {(id: string) => void} [pickTool] Puts its pill into the editor.
 * @property {() => string[]} [tools]
 */
export {};
