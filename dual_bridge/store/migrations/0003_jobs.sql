-- A detached command: the last one of its conversation.
CREATE TABLE jobs (
    conversation_id TEXT PRIMARY KEY NOT NULL REFERENCES conversations ON DELETE CASCADE,
    owner TEXT NOT NULL,
    started_at REAL NOT NULL,
    -- When the first turn began that was added after the job had ended or died.
    followed_at REAL,
    -- The browser's debugging address, for reading an answer after the worker has died.
    browser TEXT NOT NULL,
    -- How the command prints its results.
    style TEXT NOT NULL,
    stop_asked INTEGER NOT NULL DEFAULT 0,
    -- The exit status; NULL until the command has ended.
    status INTEGER
);

-- What the command has printed.
CREATE TABLE job_output (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    is_result INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX job_output_by_job ON job_output (conversation_id, seq);
