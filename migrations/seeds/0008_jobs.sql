-- When each trade is plied. A block's chain is the first duty of its job.
INSERT INTO blocks (schedule_id, id, start_time, end_time, activity, location_id, interaction_tag, chain_id, priority) VALUES
    ('carter',     'haul',    '12:00', '16:00', 'idle', 'square', NULL,                    'haul_ore',          0),
    ('smith',      'orders',  '16:10', '18:00', 'work', '@work',  'Workstation.Anvil',     'forge',             0),
    ('shopkeeper', 'sales',   '15:00', '16:00', 'work', '@work',  'Workstation.Till',      'sell_a_horseshoe',  0),
    ('farmer',     'thresh',  '17:00', '18:00', 'work', '@home',  'Workstation.Flail',     'thresh',            2),
    ('miller',     'flour',   '09:30', '11:30', 'work', '@work',  'Workstation.Millstone', 'grind',             0),
    ('miller',     'deliver', '16:15', '17:00', 'idle', '@work',  NULL,                    'supply_the_tavern', 0),
    ('innkeeper',  'pies',    '16:00', '17:00', 'work', '@work',  'Workstation.Bar',       'bake_a_pie',        0);
