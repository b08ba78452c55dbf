ALTER TABLE editions ADD COLUMN period TEXT NOT NULL DEFAULT 'Old Assyrian';
-- The user's rules of notation, as JSON.
ALTER TABLE editions ADD COLUMN rules TEXT NOT NULL DEFAULT '{}';
ALTER TABLE passages ADD COLUMN place TEXT NOT NULL DEFAULT '';

-- `source` and `target` are normalised. `fit` is how well their words match, and NULL if that is not known.
ALTER TABLE pairs ADD COLUMN source TEXT NOT NULL DEFAULT '';
ALTER TABLE pairs ADD COLUMN target TEXT NOT NULL DEFAULT '';
ALTER TABLE pairs ADD COLUMN fit REAL;
ALTER TABLE pairs ADD COLUMN place TEXT NOT NULL DEFAULT '';

CREATE TABLE aliases (
    edition INTEGER NOT NULL REFERENCES editions,
    alias TEXT NOT NULL,
    UNIQUE (edition, alias)
);

CREATE TABLE dictionary (
    lexeme TEXT NOT NULL,
    definition TEXT NOT NULL,
    derived_from TEXT NOT NULL,
    file TEXT NOT NULL,
    UNIQUE (lexeme, definition, derived_from)
);

-- Worked out from the current editions: which are one tablet, and which tablets a split must keep together.
CREATE TABLE identities (
    edition INTEGER PRIMARY KEY REFERENCES editions,
    tablet TEXT NOT NULL,
    family TEXT NOT NULL,
    position INTEGER NOT NULL,
    sketch TEXT NOT NULL
);
CREATE INDEX identities_in_order ON identities (position);

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
