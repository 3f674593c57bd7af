-- The setting `edition`, blocks that are done once or at the nearest place, and chains that tidy up.

ALTER TABLE blocks ADD COLUMN choose TEXT;
ALTER TABLE blocks ADD COLUMN once INTEGER;
ALTER TABLE chains ADD COLUMN finally_id TEXT;

-- SQLite cannot change a CHECK, so the table is made again.
CREATE TEMP TABLE old_settings AS SELECT id, value, seq FROM settings;

DROP TABLE settings;

CREATE TABLE settings (
    id    TEXT UNIQUE NOT NULL CHECK (id IN ('edition', 'calendar', 'units_per_metre', 'vocabulary')),
    value TEXT,
    seq   INTEGER PRIMARY KEY
);

INSERT INTO settings (id, value, seq) SELECT id, value, seq FROM old_settings;

DROP TABLE old_settings;
