-- Counted facts, requirements of chains, shared schedules, moves, and the way that an item's users face.

ALTER TABLE facts ADD COLUMN counts TEXT;
ALTER TABLE chains ADD COLUMN requirement TEXT;
ALTER TABLE schedules ADD COLUMN for_whom TEXT;
ALTER TABLE npcs ADD COLUMN moves TEXT;
ALTER TABLE items ADD COLUMN facing REAL;

-- A block's start may now be a named time, which goes into its id whole: `work-sunrise+0030`.
DROP TRIGGER block_named;
CREATE TRIGGER block_named AFTER INSERT ON blocks
WHEN new.id IS NULL AND (new.start_time GLOB '*[0-9]:[0-9][0-9]' OR new.start_time GLOB '[^0-9]*') BEGIN
    UPDATE blocks SET id = CASE
        WHEN trim(new.activity) IN (SELECT id FROM activities WHERE id <> 'visit') THEN trim(new.activity)
        WHEN lower(trim(new.activity)) = 'visit' THEN 'social'
        WHEN lower(trim(new.activity)) IN ('work', 'eat', 'sleep', 'social', 'idle', 'travel', 'custom')
            THEN lower(trim(new.activity))
        ELSE trim(new.activity)
    END || '-' || CASE
        WHEN new.start_time GLOB '[^0-9]*' THEN replace(trim(new.start_time), ':', '')
        ELSE substr('0' || replace(new.start_time, ':', ''), -4)
    END
    WHERE seq = new.seq;
END;
