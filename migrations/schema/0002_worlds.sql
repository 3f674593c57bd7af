-- Living worlds. A world is its snapshot, plus the journal's records after that.

CREATE TABLE worlds (
    id          TEXT PRIMARY KEY,
    epoch       INTEGER NOT NULL UNIQUE,
    is_pinned   INTEGER NOT NULL,
    snapshot    INTEGER NOT NULL UNIQUE,
    -- The snapshot's content revision, and the last record that it covers.
    revision    INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    -- Set in a backup, whose worlds may be behind what the game has heard.
    is_restored INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A large snapshot takes many commits. Parts that no world names are swept away.
CREATE TABLE snapshot_parts (
    snapshot INTEGER NOT NULL,
    part     INTEGER NOT NULL,
    bytes    BLOB NOT NULL,
    PRIMARY KEY (snapshot, part)
) STRICT;

CREATE TABLE journal (
    epoch    INTEGER NOT NULL,
    position INTEGER NOT NULL,
    -- The content revision that the world ran on after it.
    revision INTEGER NOT NULL,
    record   BLOB NOT NULL,
    PRIMARY KEY (epoch, position)
) STRICT, WITHOUT ROWID;

-- The commands of one call, as length-delimited `WorldCommand` messages.
CREATE TABLE commands (
    epoch          INTEGER NOT NULL,
    first_sequence INTEGER NOT NULL,
    count          INTEGER NOT NULL,
    bytes          BLOB NOT NULL,
    PRIMARY KEY (epoch, first_sequence)
) STRICT, WITHOUT ROWID;

-- The replies to calls with a `request_id`. The scope is the world's id, or empty for content.
CREATE TABLE receipts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    scope      TEXT NOT NULL,
    request_id TEXT NOT NULL,
    digest     BLOB NOT NULL,
    reply      BLOB NOT NULL,
    UNIQUE (scope, request_id)
) STRICT;

-- One row, which outlives deleted worlds.
CREATE TABLE last_epoch (epoch INTEGER NOT NULL) STRICT;
INSERT INTO last_epoch VALUES (0);
