-- What a model made of the text, and which model. A version or a label has the edition that it translates as its parent.
ALTER TABLE editions ADD COLUMN made TEXT NOT NULL DEFAULT '';
ALTER TABLE editions ADD COLUMN model TEXT NOT NULL DEFAULT '';
ALTER TABLE editions ADD COLUMN parent INTEGER NOT NULL DEFAULT 0;

-- An LLM's sentence breaks, as JSON, under a digest of the words and sentences that it was shown.
CREATE TABLE breaks (
    digest TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    ranges TEXT NOT NULL
);

-- OARE's analysis of a tablet's words, as JSON.
CREATE TABLE parses (
    text_id TEXT PRIMARY KEY,
    words TEXT NOT NULL
);
