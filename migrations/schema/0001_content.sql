-- "town" in ASCII: tells a townclock database from any other.
PRAGMA application_id = 1953462126;

-- The content tables, for hand-written seeds. They are loose on purpose: the checks that run before a commit
-- explain a wrong value better than a constraint can. `seq` is the order of insertion.

CREATE TABLE settings (
    id    TEXT UNIQUE NOT NULL CHECK (id IN ('calendar', 'units_per_metre')),
    value TEXT,
    seq   INTEGER PRIMARY KEY
);

CREATE TABLE facts (
    id             TEXT UNIQUE,
    default_value  TEXT,
    allowed_values TEXT,
    meta           TEXT,
    seq            INTEGER PRIMARY KEY
);

CREATE TABLE locations (
    id          TEXT UNIQUE,
    name        TEXT,
    x           REAL,
    y           REAL,
    z           REAL,
    hours       TEXT,
    staffed_by  TEXT,
    entrance    TEXT,
    zones       TEXT,
    routes      TEXT,
    waypoints   TEXT,
    mark_groups TEXT,
    meta        TEXT,
    seq         INTEGER PRIMARY KEY
);

CREATE TABLE links (
    from_id    TEXT,
    to_id      TEXT,
    minutes    REAL,
    one_way    INTEGER,
    conditions TEXT,
    hours      TEXT,
    meta       TEXT,
    seq        INTEGER PRIMARY KEY,
    UNIQUE (from_id, to_id)
);

CREATE TABLE items (
    id                 TEXT UNIQUE,
    location_id        TEXT,
    name               TEXT,
    type               TEXT,
    tags               TEXT,
    x                  REAL,
    y                  REAL,
    z                  REAL,
    owner              TEXT,
    portable           INTEGER,
    slots              INTEGER,
    seats              TEXT,
    points_of_interest TEXT,
    meta               TEXT,
    seq                INTEGER PRIMARY KEY
);

CREATE TABLE activities (
    id                   TEXT UNIQUE,
    like_id              TEXT,
    interaction_tag      TEXT,
    animation_tag        TEXT,
    requires_reservation INTEGER,
    steps                TEXT,
    meta                 TEXT,
    seq                  INTEGER PRIMARY KEY
);

CREATE TABLE chains (
    id           TEXT UNIQUE,
    actions      TEXT,
    otherwise_id TEXT,
    meta         TEXT,
    seq          INTEGER PRIMARY KEY
);

CREATE TABLE needs (
    id             TEXT UNIQUE,
    drain_per_hour REAL,
    threshold      REAL,
    critical       REAL,
    satisfied      REAL,
    met_by         TEXT,
    meta           TEXT,
    seq            INTEGER PRIMARY KEY
);

CREATE TABLE schedules (
    id             TEXT UNIQUE,
    extend_id      TEXT,
    jitter_minutes REAL,
    allow          TEXT,
    meta           TEXT,
    seq            INTEGER PRIMARY KEY
);

CREATE TABLE blocks (
    schedule_id      TEXT,
    id               TEXT,
    start_time       TEXT,
    end_time         TEXT,
    activity         TEXT,
    location_id      TEXT,
    location_choices TEXT,
    interaction_tag  TEXT,
    animation_tag    TEXT,
    priority         INTEGER,
    conditions       TEXT,
    arrive_by        INTEGER,
    chain_id         TEXT,
    with_npcs        TEXT,
    yields_to_needs  TEXT,
    x                REAL,
    y                REAL,
    z                REAL,
    radius           REAL,
    allow            TEXT,
    meta             TEXT,
    seq              INTEGER PRIMARY KEY,
    UNIQUE (schedule_id, id)
);

CREATE TABLE npcs (
    id          TEXT UNIQUE,
    name        TEXT,
    schedule_id TEXT,
    home_id     TEXT,
    work_id     TEXT,
    places      TEXT,
    speed       REAL,
    needs       TEXT,
    count       INTEGER,
    facts       TEXT,
    meta        TEXT,
    seq         INTEGER PRIMARY KEY
);

-- Blocks are part of their schedule. A foreign key would also drop them on INSERT OR REPLACE; a trigger does not.
CREATE TRIGGER schedule_deleted AFTER DELETE ON schedules BEGIN
    DELETE FROM blocks WHERE schedule_id = old.id;
END;

CREATE TRIGGER schedule_renamed AFTER UPDATE OF id ON schedules WHEN new.id <> old.id BEGIN
    UPDATE blocks SET schedule_id = new.id WHERE schedule_id = old.id;
END;

-- A block is stored under the id that it goes by, so that later SQL can name it.
CREATE TRIGGER block_named AFTER INSERT ON blocks WHEN new.id IS NULL AND new.start_time GLOB '*[0-9]:[0-9][0-9]' BEGIN
    UPDATE blocks SET id = CASE
        WHEN trim(new.activity) IN (SELECT id FROM activities WHERE id <> 'visit') THEN trim(new.activity)
        WHEN lower(trim(new.activity)) = 'visit' THEN 'social'
        WHEN lower(trim(new.activity)) IN ('work', 'eat', 'sleep', 'social', 'idle', 'travel', 'custom')
            THEN lower(trim(new.activity))
        ELSE trim(new.activity)
    END || '-' || substr('0' || replace(new.start_time, ':', ''), -4)
    WHERE seq = new.seq;
END;

-- The service's own tables. Seeds cannot touch them.

CREATE TABLE applied_seeds (
    number     INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    checksum   BLOB NOT NULL,
    applied_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT;

-- The repeatable files as of the last migration, so that a server can put the content together without the folder.
CREATE TABLE repeatable_files (
    name TEXT PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

-- Which seed wrote each run of rows; of several that cover a row, the last holds. For SQL, `pointer` is null and
-- `position` is the statement's byte offset. For JSON, `position` is the first row's index in the list at `pointer`.
-- A sheet counts as the JSON that it stands for. A write by RPC has a negative `seed`.
CREATE TABLE row_origins (
    id         INTEGER PRIMARY KEY,
    table_name TEXT NOT NULL,
    first_seq  INTEGER NOT NULL,
    last_seq   INTEGER NOT NULL,
    seed       INTEGER NOT NULL,
    pointer    TEXT,
    position   INTEGER NOT NULL,
    is_sheet   INTEGER NOT NULL
) STRICT;

CREATE TABLE content_revisions (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    checksum   BLOB NOT NULL,
    created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    document   TEXT NOT NULL
) STRICT;

CREATE TRIGGER revisions_never_change BEFORE UPDATE ON content_revisions BEGIN
    SELECT RAISE(ABORT, 'a content revision never changes');
END;
