//! Questions that are answered from the tables, and change nothing.

pub mod actor;
pub mod counts;
pub mod cursor;
pub mod duties;
pub mod following;
pub mod meetings;
pub mod needs;
pub mod outdoors;
pub mod parties;
pub mod prints;
pub mod scene;
pub mod schedule;
pub mod search;
pub mod shop;
pub mod sight;
pub mod under_way;
pub mod walk;
pub mod way;
