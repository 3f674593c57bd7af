-- What replicas share. The tables that SQLite has too are described in its schema.

CREATE TABLE content_revisions (
    id         BIGINT PRIMARY KEY,
    checksum   BYTEA NOT NULL,
    created_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    -- Written by RPC, so no seed folder has it.
    is_edit    BOOLEAN NOT NULL,
    document   TEXT NOT NULL
);

-- Who may write a world. The row goes when its owner lets go, and no fence is given twice.
CREATE SEQUENCE fences;
CREATE TABLE leases (
    world       TEXT COLLATE "C" PRIMARY KEY,
    -- Being unique makes it a key, so a takeover waits for a commit that has checked it, and a renewal does not.
    fence       BIGINT NOT NULL UNIQUE,
    -- One run of one replica, where it listens, and the SHA-256 of its certificate if it speaks TLS.
    owner       BIGINT NOT NULL,
    address     TEXT NOT NULL,
    certificate BYTEA NOT NULL,
    expires_at  TIMESTAMPTZ NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE worlds (
    id          TEXT COLLATE "C" PRIMARY KEY,
    epoch       BIGINT NOT NULL UNIQUE,
    is_pinned   BOOLEAN NOT NULL,
    snapshot    BIGINT NOT NULL,
    revision    BIGINT NOT NULL,
    position    BIGINT NOT NULL,
    is_restored BOOLEAN NOT NULL DEFAULT FALSE,
    -- What other replicas may need to know of it, as of its last commit.
    summary     BYTEA NOT NULL DEFAULT ''
) WITH (fillfactor = 50);

CREATE TABLE snapshot_parts (
    snapshot BIGINT NOT NULL,
    part     BIGINT NOT NULL,
    world    TEXT COLLATE "C" NOT NULL,
    bytes    BYTEA NOT NULL,
    PRIMARY KEY (snapshot, part)
);
CREATE INDEX ON snapshot_parts (world);
-- They are deflated already.
ALTER TABLE snapshot_parts ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE journal (
    epoch    BIGINT NOT NULL,
    position BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    record   BYTEA NOT NULL,
    PRIMARY KEY (epoch, position)
);

CREATE TABLE commands (
    epoch          BIGINT NOT NULL,
    first_sequence BIGINT NOT NULL,
    count          BIGINT NOT NULL,
    bytes          BYTEA NOT NULL,
    PRIMARY KEY (epoch, first_sequence)
);

-- The names are bytes, since a caller's text may hold a NUL.
CREATE TABLE receipts (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    scope      BYTEA NOT NULL,
    request_id BYTEA NOT NULL,
    digest     BYTEA NOT NULL,
    reply      BYTEA NOT NULL,
    UNIQUE (scope, request_id)
);

CREATE TABLE last_epoch (epoch BIGINT NOT NULL);
INSERT INTO last_epoch VALUES (0);
