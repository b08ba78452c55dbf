-- What one file says of one tablet. An edition is never changed: a corrected one supersedes it.
CREATE TABLE editions (
    id INTEGER PRIMARY KEY,
    text_id TEXT NOT NULL,
    label TEXT NOT NULL,
    file TEXT NOT NULL,
    author TEXT NOT NULL CHECK (author IN ('scholar', 'user', 'machine')),
    digest TEXT NOT NULL,
    superseded INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX editions_by_tablet ON editions (text_id);

-- The rows of an edition, as written.
CREATE TABLE passages (
    edition INTEGER NOT NULL REFERENCES editions,
    position INTEGER NOT NULL,
    line INTEGER NOT NULL,
    transliteration TEXT NOT NULL,
    translation TEXT NOT NULL,
    language TEXT NOT NULL,
    anchor_word TEXT NOT NULL,
    anchor_number INTEGER NOT NULL,
    PRIMARY KEY (edition, position)
);

-- The aligner's result, as written. A pair with a rejection stays out of datasets.
CREATE TABLE pairs (
    edition INTEGER NOT NULL REFERENCES editions,
    position INTEGER NOT NULL,
    transliteration TEXT NOT NULL,
    translation TEXT NOT NULL,
    language TEXT NOT NULL,
    method TEXT NOT NULL,
    confidence REAL NOT NULL,
    rejection TEXT NOT NULL,
    PRIMARY KEY (edition, position)
);

CREATE TABLE lexicon (
    kind TEXT NOT NULL,
    spelling TEXT NOT NULL,
    reading TEXT NOT NULL,
    lexeme TEXT NOT NULL,
    file TEXT NOT NULL,
    UNIQUE (kind, spelling, reading, lexeme)
);

CREATE TABLE skipped (
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    reason TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (file, line, content)
);
