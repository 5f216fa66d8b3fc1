CREATE TABLE conversations (
    id TEXT PRIMARY KEY NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    turn_count INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX conversations_by_time ON conversations (updated_at, id);

CREATE TABLE windows (
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    number INTEGER NOT NULL,
    site TEXT NOT NULL,
    url TEXT,
    PRIMARY KEY (conversation_id, number)
) WITHOUT ROWID;

CREATE TABLE turns (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    "window" INTEGER NOT NULL,
    -- The process that is still at work on the turn; NULL once it has ended.
    owner TEXT,
    site TEXT NOT NULL,
    source TEXT NOT NULL,
    iteration INTEGER NOT NULL,
    state TEXT NOT NULL,
    model TEXT,
    url TEXT,
    created_at REAL NOT NULL,
    sent_at REAL,
    first_text_at REAL,
    ended_at REAL,
    -- JSON: the fields that nothing is looked up by, such as notes, error and usage.
    details TEXT NOT NULL,
    prompt TEXT NOT NULL,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL
);
CREATE INDEX turns_by_window ON turns (conversation_id, "window", seq);
CREATE INDEX turns_unfinished ON turns (owner) WHERE owner IS NOT NULL;
CREATE INDEX turns_typed ON turns (seq) WHERE source = 'user-ui';

CREATE TABLE runs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    conversation_id TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    recipe TEXT NOT NULL,
    state TEXT NOT NULL,
    result TEXT,
    progress TEXT NOT NULL
);
CREATE INDEX runs_by_conversation ON runs (conversation_id);

-- A row means that deleted text may linger in the file, and says when to erase it.
CREATE TABLE erasures (seq INTEGER PRIMARY KEY AUTOINCREMENT, due_at REAL NOT NULL);

-- Holds ended turns only, so that sending and streaming pay nothing for it.
-- `searchable` is the bridge's own function: SQLite does not fold the case of every script.
CREATE VIRTUAL TABLE search USING fts5(
    folded, content='', columnsize=0, tokenize='trigram case_sensitive 1'
);

CREATE TRIGGER turn_added AFTER INSERT ON turns BEGIN
    UPDATE conversations SET turn_count = turn_count + 1 WHERE id = new.conversation_id;
    INSERT INTO search (rowid, folded)
        SELECT new.seq, searchable(new.prompt, new.text, new.reasoning) WHERE new.owner IS NULL;
END;

CREATE TRIGGER turn_changed AFTER UPDATE ON turns BEGIN
    INSERT INTO search (search, rowid, folded)
        SELECT 'delete', old.seq, searchable(old.prompt, old.text, old.reasoning)
        WHERE old.owner IS NULL;
    INSERT INTO search (rowid, folded)
        SELECT new.seq, searchable(new.prompt, new.text, new.reasoning) WHERE new.owner IS NULL;
END;

CREATE TRIGGER turn_removed AFTER DELETE ON turns BEGIN
    INSERT INTO search (search, rowid, folded)
        SELECT 'delete', old.seq, searchable(old.prompt, old.text, old.reasoning)
        WHERE old.owner IS NULL;
END;
