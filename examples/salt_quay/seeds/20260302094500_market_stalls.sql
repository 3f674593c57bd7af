-- From one branch.
INSERT INTO items (id, location_id, tags, slots) VALUES ('stalls', 'quay', '["Stall"]', 12);
