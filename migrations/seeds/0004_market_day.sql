-- Saturday is market day, unless it rains. One statement adds it to several schedules, JSON ones included.

INSERT INTO items (id, location_id, tags, x, y, slots)
VALUES ('stalls', 'square', '["Workstation.Stall"]', 6, 4, 6);

INSERT INTO blocks (schedule_id, id, start_time, end_time, activity, location_id, interaction_tag, priority, arrive_by, conditions)
SELECT id, 'market', '08:00', '13:00', 'work', 'square', 'Workstation.Stall', 3, TRUE,
       '{"days": ["sat"], "facts": {"weather": {"not": "rain"}}}'
FROM schedules
WHERE id IN ('farmer', 'fisher', 'miller', 'weaver')
ORDER BY id;
