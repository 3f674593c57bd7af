-- The town watch and the miller, written as SQL.

INSERT INTO locations (id, name, x, y, entrance, routes) VALUES
    ('wall', 'The West Wall', -48, 8, '[0, -12]', '[{"id": "rampart", "points": [[0, -10], [2, 5], [8, 18], [20, 26]]}]');
INSERT INTO links (from_id, to_id, minutes) VALUES ('gatehouse', 'wall', 4);

INSERT INTO items (id, location_id, tags, x, y, slots, seats) VALUES
    ('gate_post',    'gatehouse', '["Workstation.Post"]',       0, -2, 2,    NULL),
    ('mess_table',   'gatehouse', '["Seat.Table"]',             2,  1, NULL, 4),
    ('watch_bunks',  'gatehouse', '["Bed.Bunk"]',              -3,  3, NULL, 4),
    ('brazier',      'wall',      '["Workstation.Post"]',       2,  5, 3,    NULL),
    ('millstone',    'mill',      '["Workstation.Millstone"]',  0,  2, 1,    NULL),
    ('millers_stool','mill',      '["Seat.Stool"]',            -3, -2, NULL, 1),
    ('millers_bed',  'mill',      '["Bed.Single"]',             4, -2, NULL, 1);

INSERT INTO chains (id, actions, otherwise_id) VALUES
    ('walk_the_wall',
     '[{"action": "location_entrance"}, {"action": "follow_route"}, {"action": "follow_route_reverse"}]', 'loiter'),
    ('shift_sacks',
     '[{"action": "random_location_in_zone", "zone": 1}, {"action": "idle", "endpoint": {"duration_seconds": 120}},
       {"action": "random_location_in_zone", "zone": 2}]', 'loiter');

INSERT INTO schedules (id) VALUES ('day_guard'), ('night_watch'), ('miller');

INSERT INTO blocks (schedule_id, id, start_time, end_time, activity, location_id, interaction_tag, chain_id, arrive_by) VALUES
    ('day_guard',   'post',      '06:00', '18:00', 'work',   '@work',  'Workstation.Post',      NULL,            TRUE),
    ('day_guard',   'dinner',    '12:30', '13:00', 'eat',    '@home',  'Seat',                  NULL,            FALSE),
    ('day_guard',   'off_duty',  '18:00', '22:00', 'social', 'tavern', 'Seat',                  NULL,            FALSE),
    ('day_guard',   'night',     '22:00', '06:00', 'sleep',  '@home',  'Bed',                   NULL,            FALSE),
    ('night_watch', 'watch',     '20:00', '06:00', 'work',   '@work',  'Workstation.Post',      'walk_the_wall', TRUE),
    ('night_watch', 'breakfast', '06:00', '07:00', 'eat',    '@home',  'Seat',                  NULL,            FALSE),
    ('night_watch', 'sleep',     '07:00', '15:00', 'sleep',  '@home',  'Bed',                   NULL,            FALSE),
    ('night_watch', 'afternoon', '15:00', '20:00', 'social', 'tavern', 'Seat',                  NULL,            FALSE),
    ('miller',      'grind',     '06:00', '17:00', 'work',   '@work',  'Workstation.Millstone', NULL,            FALSE),
    ('miller',      'lunch',     '11:30', '12:15', 'eat',    '@home',  'Seat',                  NULL,            FALSE),
    ('miller',      'sacks',     '14:00', '16:00', 'work',   '@work',  'Workstation.Millstone', 'shift_sacks',   FALSE),
    ('miller',      'evening',   '17:00', '21:00', 'social', 'tavern', 'Seat',                  NULL,            FALSE),
    ('miller',      'night',     '21:00', '06:00', 'sleep',  '@home',  'Bed',                   NULL,            FALSE);

-- With the alarm raised, the day guard joins the watch on the wall.
INSERT INTO blocks (schedule_id, id, start_time, end_time, activity, location_id, interaction_tag, priority, conditions)
VALUES ('day_guard', 'stand_to', '00:00', '24:00', 'work', 'wall', 'Workstation.Post', 5, '{"facts": {"alarm": {"min": 2}}}');

UPDATE blocks SET yields_to_needs = 'never' WHERE interaction_tag = 'Workstation.Post';

INSERT INTO npcs (id, name, schedule_id, home_id, work_id) VALUES
    ('ansel',  'Sergeant Ansel',      'day_guard',   'gatehouse', 'gatehouse'),
    ('gerrit', 'Gerrit of the watch', 'night_watch', 'gatehouse', 'wall'),
    ('runa',   'Runa of the watch',   'night_watch', 'gatehouse', 'wall'),
    ('oda',    'Oda the miller',      'miller',      'mill',      'mill');
