-- A link may be waited for, and may have bends.

ALTER TABLE links ADD COLUMN wait INTEGER;
ALTER TABLE links ADD COLUMN points TEXT;
