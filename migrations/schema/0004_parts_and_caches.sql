-- A large revision has an empty `document`, and is the parts that `revision_parts` lists, in order. Revisions share them,
-- so an edit stores only those that it changed. `bytes` is one LZ4 block that unpacks to `size` bytes: `count` entities
-- of one section as JSON, each on its own line.
CREATE TABLE content_parts (
    id     INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    count  INTEGER NOT NULL,
    size   INTEGER NOT NULL,
    bytes  BLOB NOT NULL
) STRICT;

CREATE TABLE revision_parts (
    revision INTEGER NOT NULL,
    position INTEGER NOT NULL,
    section  TEXT NOT NULL,
    part     INTEGER NOT NULL,
    PRIMARY KEY (revision, position)
) STRICT, WITHOUT ROWID;

-- One row. Triggers named `counts_...` add to it, so that a change made by hand is noticed without reading the tables.
CREATE TABLE content_changes (count INTEGER NOT NULL) STRICT;
INSERT INTO content_changes VALUES (0);

-- The rest is a cache. Any row may be deleted, and only the `build` that wrote one reads it.

-- A revision as it is once compiled.
CREATE TABLE content_images (
    revision INTEGER NOT NULL,
    part     INTEGER NOT NULL,
    build    TEXT NOT NULL,
    bytes    BLOB NOT NULL,
    PRIMARY KEY (revision, part)
) STRICT;

-- One row: after so many changes, the tables and repeatable files gave that revision, in the way that `bytes` describes.
CREATE TABLE composition (
    changes  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    build    TEXT NOT NULL,
    files    TEXT NOT NULL,
    bytes    BLOB NOT NULL
) STRICT;
