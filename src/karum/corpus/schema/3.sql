-- Of a mined edition: where it stands, as JSON rows of page, left, top, right, bottom and document; and how sure that is.
ALTER TABLE editions ADD COLUMN boxes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE editions ADD COLUMN confidence REAL;
