-- From another, made a day later. Their numbers are the times at which `migrate new` ran, so they do not clash.
INSERT INTO items (id, location_id, tags, seats) VALUES ('pews', 'chapel', '["Seat"]', 30);
