-- A cache: a revision as it is once compiled. Any row may be deleted, and only the `build` that wrote one reads it.
CREATE TABLE content_images (
    revision BIGINT NOT NULL,
    part     BIGINT NOT NULL,
    build    TEXT NOT NULL,
    bytes    BYTEA NOT NULL,
    PRIMARY KEY (revision, part)
);
-- They are compressed already.
ALTER TABLE content_images ALTER bytes SET STORAGE EXTERNAL;
