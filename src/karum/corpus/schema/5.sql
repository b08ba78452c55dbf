-- Each translation that the user has saved for a sentence. The last one that is not undone is also an edition.
-- `source` is the sentence as a model reads it, and `text` a digest of the text that it stood in, with its place there.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    transliteration TEXT NOT NULL,
    translation TEXT NOT NULL,
    text TEXT NOT NULL,
    saved TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX corrections_by_source ON corrections (source);

-- A person's verdict on a pair, or with no position on a mined edition, which a fix gives a `replacement`.
-- `before` has what undoing it restores, as JSON.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edition INTEGER NOT NULL REFERENCES editions,
    position INTEGER,
    verdict TEXT NOT NULL CHECK (verdict IN ('accept', 'fix', 'reject')),
    replacement INTEGER REFERENCES editions,
    before TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);

CREATE INDEX pairs_by_people ON pairs (edition) WHERE method = 'person';
