//! What a team would write instead. Both are ticked each game minute, and know nothing of routes or claims.

use std::hint::black_box;

use bonsai_bt::{Action, BT, Event, RUNNING, Sequence, Success, UpdateArgs, WaitForever, While};

use crate::town::{BLOCKS, SHIFTS, shift_of};
use std::ops::Range;

const MINUTES_A_DAY: u16 = 1440;
const MINUTES_A_WALK: u8 = 10;
const FIRST_MINUTE: u16 = 180;

/// Each block's first minute and length.
type Schedule = [(u16, u16); 6];

fn schedules() -> Vec<Schedule> {
    let schedule =
        |shift| BLOCKS.map(|(start, end, ..)| ((start * 60 + shift) as u16, ((end + 24 - start) % 24 * 60) as u16));
    black_box((0..SHIFTS).map(schedule).collect())
}

fn covers((start, length): (u16, u16), minute: u16) -> bool {
    (if minute >= start { minute - start } else { minute + MINUTES_A_DAY - start }) < length
}

fn block_at(schedule: &Schedule, minute: u16) -> u8 {
    schedule.iter().position(|block| covers(*block, minute)).unwrap() as u8
}

fn minutes() -> impl Iterator<Item = u16> {
    (1..=MINUTES_A_DAY).map(|minute| (FIRST_MINUTE + minute) % MINUTES_A_DAY)
}

pub struct Npc {
    shift: u8,
    block: u8,
    minutes_to_go: u8,
}

fn asleep(index: usize) -> Npc {
    Npc { shift: shift_of(index) as u8, block: 5, minutes_to_go: 0 }
}

#[derive(Clone, Debug)]
pub enum Leaf {
    Pick,
    Go,
    Do,
}

/// A tree that does not loop is reset by hand when it ends, which is leaner.
pub fn trees(npcs: usize, loops: bool) -> Vec<BT<Leaf, Npc>> {
    let leaves = [Leaf::Pick, Leaf::Go, Leaf::Do].map(Action).into();
    let day = if loops { While(Box::new(WaitForever), leaves) } else { Sequence(leaves) };
    (0..npcs).map(|index| BT::new(day.clone(), asleep(index))).collect()
}

/// Gives the number of activities begun.
pub fn tick_trees(trees: &mut [BT<Leaf, Npc>], part_of_the_day: Range<usize>) -> usize {
    let (schedules, tick, mut begun) = (schedules(), Event::from(UpdateArgs { dt: 60.0 }), 0);
    for minute in minutes().take(part_of_the_day.end).skip(part_of_the_day.start) {
        for tree in trees.iter_mut() {
            tree.tick(&tick, &mut |leaf, npc| {
                let schedule = &schedules[usize::from(npc.shift)];
                match leaf.action {
                    Leaf::Pick => {
                        let block = block_at(schedule, minute);
                        npc.minutes_to_go =
                            if std::mem::replace(&mut npc.block, block) == block { 0 } else { MINUTES_A_WALK };
                    }
                    Leaf::Go if npc.minutes_to_go > 0 => {
                        npc.minutes_to_go -= 1;
                        begun += usize::from(npc.minutes_to_go == 0);
                        return RUNNING;
                    }
                    Leaf::Do if covers(schedule[usize::from(npc.block)], minute) => return RUNNING,
                    Leaf::Go | Leaf::Do => {}
                }
                (Success, leaf.dt)
            });
            if tree.is_finished() {
                tree.reset_bt();
            }
        }
    }
    begun
}

pub fn poll(npcs: usize) -> usize {
    let (schedules, mut begun) = (schedules(), 0);
    let mut npcs: Vec<Npc> = black_box((0..npcs).map(asleep).collect());
    for minute in minutes() {
        for npc in &mut npcs {
            let schedule = &schedules[usize::from(npc.shift)];
            if !covers(schedule[usize::from(npc.block)], minute) {
                (npc.block, npc.minutes_to_go) = (block_at(schedule, minute), MINUTES_A_WALK);
            } else if npc.minutes_to_go > 0 {
                npc.minutes_to_go -= 1;
                begun += usize::from(npc.minutes_to_go == 0);
            }
        }
    }
    begun
}
