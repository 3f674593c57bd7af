//! What changes the tables. A rule calls only the rules above it in this list, and never the game link.

// What is written down for the console, and for the game link.
pub mod stints;

pub mod report;

// Single changes to an NPC or an item.
pub mod claims;
pub mod presence;

pub mod counts;
pub mod deferral;
pub mod goods;

pub mod state;
pub mod travel;

// Stopping an NPC, and whatever stops others.
pub mod stop;

pub mod interrupts;
pub mod queues;

pub mod holds;
pub mod items;

pub mod moves;

pub mod placing;

// How a need could be met.
pub mod ways;

pub mod foresight;

// Running a task.
pub mod laps;

pub mod duties;
pub mod failure;
pub mod following;
pub mod meetings;

pub mod runner;

// Deciding what to do.
pub mod away;
pub mod needs;
pub mod parties;
pub mod scheduled;

pub mod decision;

pub mod schedule;

// What wakes an NPC.
pub mod facts;
pub mod orders;
pub mod targets;

pub mod reactions;

// Going on when what the world is made of changes.
pub mod edits;
pub mod outdoors;
pub mod own_items;
pub mod pace;
pub mod ruins;
pub mod upsets;
