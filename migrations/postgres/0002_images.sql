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

-- The newest snapshot format that the holder reads. The first release does not give it.
ALTER TABLE leases ADD format BIGINT NOT NULL DEFAULT 1;

-- During an upgrade, an older replica would call a newer snapshot damaged, and keep the world from those that can read it.
-- A snapshot starts with its mark, and then its format.
CREATE FUNCTION require_a_known_format() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM worlds JOIN snapshot_parts USING (snapshot)
        WHERE id = NEW.world AND part = 0 AND substr(bytes, 1, 8) = 'TCLKSNAP'
            AND substr(bytes, 9, 1) > set_byte(' ', 0, NEW.format::integer)
    ) THEN
        RAISE 'a newer townclock has stored this world; ask a replica that has been upgraded';
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER requires_a_known_format BEFORE INSERT ON leases FOR EACH ROW EXECUTE FUNCTION require_a_known_format();
