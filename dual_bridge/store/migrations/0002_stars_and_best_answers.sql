ALTER TABLE conversations ADD COLUMN starred INTEGER NOT NULL DEFAULT 0;
CREATE INDEX conversations_starred ON conversations (updated_at, id) WHERE starred;

-- Apart from `turns`, whose rows the engine rewrites whole and whose changes are indexed.
CREATE TABLE best_answers (
    turn_id TEXT PRIMARY KEY NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    conversation_id TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX best_answers_by_conversation ON best_answers (conversation_id);
